from pathlib import Path

import pytest

from pacdsl.runtimes.compute.conformance import differences
from pacdsl.runtimes.run import execute
from tests.plans import errors

EXAMPLES = Path(__file__).parents[3] / "examples"


# The others take from 5 to 20 s each, most of it in the stand-in.
@pytest.mark.parametrize(
    "name", ["bracket", "burr_puzzle", "flanged_elbow", "helical_tower", "lot_massing", "moulded_housing"]
)
def test_an_example_is_the_same_on_the_stand_in(server, name):
    request = {"plan": str(EXAMPLES / f"{name}.pac")}
    report = execute({**request, "runtime": "rhino", "runtime_settings": server.settings})
    assert not errors(report) and not list(differences(execute(request), report))
