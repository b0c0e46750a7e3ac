"""The page as one piece of HTML, with its style and scripts inside. It loads nothing."""

from __future__ import annotations

import json
import re
from base64 import b64encode
from hashlib import sha256
from html import escape
from pathlib import Path
from string import Template
from typing import Any

_STATIC = Path(__file__).with_name("static")


def page(title: str, answers: dict[str, Any] | None = None) -> str:
    """With `answers` it is a report, which may reach no server; without, it asks the one that it came from."""
    data = json.dumps(answers, separators=(",", ":")).replace("<", "\\u003c")
    scripts = [*sorted(_STATIC.glob("*.js")), *sorted(_STATIC.glob("vendor/*.min.js"))]
    return Template(_read("page.html")).substitute(
        title=escape(title),
        connect="'none'" if answers else "'self'",
        # No text in a plan can hold the hash of itself, and the same plan gives the same file.
        nonce=sha256((title + data).encode()).hexdigest(),
        style="".join(_read(f"{name}.css") for name in ("theme", "layout", "parts", "panels")),
        modules=json.dumps({"imports": {script.name: _module(script) for script in scripts}}),
        answers=data,
        licence=_read("vendor/three.LICENSE") + "\n" + _read("vendor/codemirror.LICENSE"),
    )


def _read(name: str) -> str:
    return (_STATIC / name).read_text("utf-8")


def _module(path: Path) -> str:
    """A module in a data URL has no folder, so it names the others by the import map."""
    code = re.sub(r'from "\./(?:vendor/)?', 'from "', path.read_text("utf-8")) + f"\n//# sourceURL={path.name}"
    return "data:text/javascript;charset=utf-8;base64," + b64encode(code.encode()).decode()
