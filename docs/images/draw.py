"""Redraws the pictures in this folder: `python docs/images/draw.py [NAME]...`, or all of them."""

import re
import sys
from io import BytesIO
from pathlib import Path

from PIL import Image

from pacdsl.runtimes.formats.drawing.pdf import encode_png
from pacdsl.runtimes.formats.picture.sheet import render
from pacdsl.runtimes.run import Run, execute

HERE = Path(__file__).parent
EXAMPLES = HERE.parents[1] / "examples"
# From the model to the eye, where the isometric view hides the point.
VIEWS = {
    "attractor_panel": (0.0, -0.5, 1.5),
    "bolt_and_nut": (0.5, -1.0, 0.35),
    "flanged_elbow": (0.7, -1.0, 0.5),
    "gear_pair": (0.15, -0.8, 1.2),
    "gearbox": (0.45, -1.0, 0.75),
    "gridshell": (0.3, -1.0, 0.62),
    "helical_tower": (1.0, -1.0, 0.5),
    "office_tower": (1.0, -1.0, 0.45),
    "pavilion": (1.0, -0.8, 0.45),
    "spiral_stair": (1.0, -1.0, 0.6),
    "sun_facade": (0.75, -1.0, 0.35),
    "voronoi_screen": (0.45, -1.0, 0.3),
    "waffle_pavilion": (0.35, -1.0, 0.75),
}
PARAMETERS = {"burr_puzzle": {"pull": "75mm"}, "gearbox": {"lift": "55mm"}}


def draw(run: Run, name: str) -> None:
    if sheets := run.model.drawings.asked or (name == "readme" and run.model.drawings.every):
        image = Image.open(BytesIO(encode_png(sheets()))).reduce(2).convert("RGB")
    else:
        image = render(run.model, [VIEWS.get(name, "iso")], (720, 540), bare=True, shadows=True)
    # A palette makes the file a third of the size.
    image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3).save(HERE / f"{name}.png", optimize=True)


def main() -> None:
    plans = {path.stem: path.read_text(encoding="utf-8") for path in sorted(EXAMPLES.glob("*.pac"))}
    tutorial = (HERE.parent / "tutorial.md").read_text(encoding="utf-8")
    plans["tutorial"] = re.findall(r"```pac\n(.*?)```", tutorial.partition("images/tutorial.png")[0], re.DOTALL)[-1]
    readme = (HERE.parents[1] / "README.md").read_text(encoding="utf-8")
    plans["readme"] = re.findall(r"```pac\n(.*?)```", readme, re.DOTALL)[0]
    for name in sys.argv[1:] or plans:
        report = execute(
            {
                "source": plans[name],
                "directory": str(EXAMPLES),
                "parameters": PARAMETERS.get(name, {}),
                "products": {"picture": {"function": "__main__:draw", "arguments": {"name": name}}},
            }
        )
        if not report["ok"]:
            sys.exit(f"{name}: {report['diagnostics'][0]['message']}")


if __name__ == "__main__":
    main()
