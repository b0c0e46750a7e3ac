"""The shipped plans that are most like a request."""

from __future__ import annotations

import math
import re
from collections import Counter
from functools import cache
from pathlib import Path

from pacdsl.dsl.reading import DATA_SUFFIXES

_PACKAGE = Path(__file__).parents[1]
# A wheel carries them inside the package; a checkout has them beside it.
FOLDER = _PACKAGE / "examples" if (_PACKAGE / "examples").is_dir() else _PACKAGE.parent / "examples"
_MOST = 3
_NAME_WEIGHT = 6
_COMMON = {"the", "and", "with", "that", "each", "for", "from", "its", "are", "has", "one", "two", "six", "all"}
_MOST_CHARACTERS = 9000
# Those that read a file would teach the Planner to name files that aren't there.
_READS_FILES = re.compile(r'\b(?:refs?|load|parts|read|build)\("|^use "(?!std/)', re.MULTILINE)
# Words that say how big a thing is or where it sits, and so nothing about its kind.
_IN_EVERY_REQUEST = (
    "the and with from each along through into its both same are has that for vertical horizontal axis origin plane "
    "centered centre center radius diameter height wall thickness outer inner part cylinder line going two direction"
)
_NAMES_FILES = re.compile(rf"(?:{'|'.join(map(re.escape, ('.pac', *DATA_SUFFIXES)))})\b", re.IGNORECASE)


def most_like(request: str, examples: dict[str, str] | None = None) -> list[str]:
    """By the cosine between their words, with rare words counting for more."""
    plans = shipped() if examples is None else examples
    plans = plans if _NAMES_FILES.search(request) else _standalone(plans)
    words = {name: _words(f"{name} " * _NAME_WEIGHT + text) for name, text in plans.items()}
    spread = Counter(word for counts in words.values() for word in counts)
    rarity = {word: math.log((1 + len(plans)) / count) for word, count in spread.items()}
    asked = _words(request).keys() - _words(_IN_EVERY_REQUEST).keys()

    def likeness(name: str) -> float:
        weights = {word: math.sqrt(count) * rarity[word] for word, count in words[name].items()}
        shared = sum(weight * rarity[word] for word, weight in weights.items() if word in asked)
        return shared / (math.hypot(*weights.values()) or 1.0)

    chosen: list[str] = []
    # Where words don't decide, those that show most ways to measure a part teach most.
    for name in sorted(plans, key=lambda name: (likeness(name), plans[name].count("\nexpect ")), reverse=True):
        if len(chosen) < _MOST and sum(map(len, [*chosen, plans[name]])) <= _MOST_CHARACTERS:
            chosen.append(plans[name])
    return chosen


def _standalone(examples: dict[str, str]) -> dict[str, str]:
    """Those that read no other file."""
    return {name: text for name, text in examples.items() if not _READS_FILES.search(text)}


@cache
def shipped() -> dict[str, str]:
    return {path.stem: path.read_text(encoding="utf-8") for path in sorted(FOLDER.glob("*.pac"))}


def _words(text: str) -> Counter[str]:
    """Roughly stemmed, so that "stairs" and "staircase" meet."""
    words = (word for word in re.findall(r"[a-z]{3,}", text.lower()) if word not in _COMMON)
    return Counter(re.sub(r"(?<=...)(?:ing|ed|e?s|e)$", "", word)[:5] for word in words)
