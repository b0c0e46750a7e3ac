from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from pacdsl.apps.cli import building
from pacdsl.apps.cli.terminal import show_diagnostics, show_json
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.limits import KERNEL_SECONDS


@click.command("compare")
@click.argument("a", type=building.PLAN)
@click.argument("b", type=building.PLAN)
@building.kernel_options(KERNEL_SECONDS)
@building.json_option
@building.daemon_option
def command(a: str, b: str, no_cache: bool, as_json: bool, no_daemon: bool, **settings: Any) -> None:
    """Measure how alike two solids are: volume, size, pieces, Chamfer distance, F1 and IoU.

    Each is a plan, or a .step, .3dm, .stl, .3mf, .glb, .obj or .ply file. B is the reference. The exit status is 0 if
    both could be measured, however they differ.
    """
    from pacdsl.agents.scoring.comparing import Bench, Comparison
    from pacdsl.agents.settings import Settings
    from pacdsl.apps.cli.scores import show_comparison

    try:
        with building.sending(no_daemon=no_daemon) as runner:
            found = Bench(Settings(cache=not no_cache, **settings), runner).compare(Path(a), Path(b))
    except Fault as fault:
        found = Comparison([fault.at(None)])
    if as_json:
        diagnostics = [diagnostic.to_json() for diagnostic in found.diagnostics]
        show_json(
            {"ok": bool(found.metrics), **found._asdict(), "diagnostics": diagnostics, "differences": found.differences}
        )
    else:
        show_diagnostics(found.diagnostics)
        if found.metrics:
            show_comparison(found, (a, b))
    raise SystemExit(0 if found.metrics else 1)
