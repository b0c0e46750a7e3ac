from math import pi

import pytest

from pacdsl.runtimes import cache
from pacdsl.runtimes.worker.process import Worker

PLAN = """
param bore: Length = 4mm
block = box(x=20, y=10, z=5)
part = block - cylinder(d=bore, z=5)
output part
"""


def test_results_outlive_a_worker_and_damage_to_them_is_mended(tmp_path):
    request = {"plan": "part.pac", "source": PLAN, "directory": str(tmp_path), "cache": str(tmp_path / "cache")}

    def was_cached(worker, bore):
        report = worker.run({**request, "parameters": {"bore": f"{bore}mm"}})
        assert report["diagnostics"] == []
        assert report["outputs"][0]["volume"] == pytest.approx(1000 - 5 * pi * bore**2 / 4)
        return next(step["cached"] for step in report["trace"] if step["step"] == "part")

    with Worker() as worker:
        assert [was_cached(worker, bore) for bore in (4, 4, 6)] == [False, True, False]
    assert cache.size(request["cache"]) > 0
    with Worker() as worker:
        assert was_cached(worker, 4)
        for path in (tmp_path / "cache" / "results").iterdir():
            path.write_bytes(path.read_bytes()[:-10])
        assert not was_cached(worker, 6)
