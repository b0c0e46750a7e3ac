import subprocess
import sys

import pytest
from cadquery import Compound, Face, Wire

from pacdsl.compiler.tables.columns import Table
from pacdsl.dsl.diagnostics import Fault
from pacdsl.runtimes.formats.export import EXTENSIONS, export
from tests.runtimes.formats.shapes import item, model, sheet, solid


def mixed():
    return model(
        item(solid("box"), "block"),
        item(Face.makePlane(4, 5), "label", "sketch"),
        item(Wire.makeHelix(5, 5, 3), "coil", "curve"),
    )._replace(tables=(Table("sizes", ["d (mm)"], [[1.0]]),))


def test_every_format_at_once_and_what_each_leaves_out(tmp_path, capfd):
    # A PDF is drawn from a plan's outputs, which this model has none of.
    paths = [tmp_path / "新 out" / f"é{extension.upper()}" for extension in EXTENSIONS if extension != ".pdf"]
    started = []
    warnings = export(mixed(), paths, started.append)
    assert (started, sorted(paths[0].parent.iterdir()), capfd.readouterr().out) == (paths, sorted(paths), "")
    assert {(warning.code, warning.severity) for warning in warnings} == {("output-left-out", "warning")}
    assert [warning.message.partition(":")[0] for warning in warnings] == [
        "é.STL leaves out `label` (a sketch), `coil` (a curve)",
        "é.3MF leaves out `label` (a sketch), `coil` (a curve)",
        "é.DXF leaves out `block` (a solid), `coil` (a curve)",
        "é.SVG leaves out `block` (a solid), `coil` (a curve)",
    ]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("a.obj", "output-format-unknown"),
        ("a.stl", "output-format-unsuited"),
        ("a.dxf", "output-format-unsuited"),
        ("old.step/a.glb", "output-unwritable"),
        ("a" * 300 + ".glb", "output-unwritable"),
    ],
)
def test_a_fault_changes_no_file(tmp_path, name, code):
    old = tmp_path / "old.step"
    old.write_text("old")
    with pytest.raises(Fault) as raised:
        export(model(item(sheet(), kind="surface")), [old, tmp_path / "new" / "b.step", tmp_path / name])
    assert (raised.value.code, list(tmp_path.iterdir()), old.read_text()) == (code, [old], "old")


@pytest.mark.parametrize("extension", EXTENSIONS)
def test_nothing_to_write(tmp_path, extension):
    for nothing in (model(), model(Compound.makeCompound([]))):
        with pytest.raises(Fault) as raised:
            export(nothing, [tmp_path / f"a{extension}"])
        assert raised.value.code == ("output-no-table" if extension in (".csv", ".xlsx") else "output-no-geometry")


def test_the_list_of_extensions_loads_no_geometry_library():
    script = "import sys, pacdsl.runtimes.formats.export; print({'numpy', 'OCP'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"
