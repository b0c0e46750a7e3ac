"""The commands that use a Compute server, against the stand-in."""

import json
import math

import pytest
from click.testing import CliRunner

from pacdsl.apps.cli import main
from tests.runtimes.compute.stand_in import StandIn


def test_run_and_compile_for_rhino(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.pac").write_text("output a = box(x=9, y=9, z=9) |> drill(d=2, depth=3)\n")

    def run(**settings):
        arguments = ["run", "a.pac", "--runtime", "rhino", "--json", "--no-cache", "-o", "a.3dm"]
        return json.loads(CliRunner().invoke(main, arguments, env=server.settings | settings).stdout)

    with StandIn() as server:
        assert [found["code"] for found in run(RHINO_COMPUTE_KEY="wrong")["diagnostics"]] == ["rhino-key"]
        assert not (tmp_path / "a.3dm").exists()
        assert run()["outputs"][0]["volume"] == pytest.approx(729 - 3 * math.pi)
    assert [found["code"] for found in run(RHINO_COMPUTE_URL=None)["diagnostics"]] == ["rhino-settings"]
    assert "def build()" in CliRunner().invoke(main, ["compile", "a.pac", "--to", "rhino"]).stdout
