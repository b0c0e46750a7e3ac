import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside test data."""
    folder = Path(os.environ.get("PACDSL_SHARED", Path(__file__).parents[2] / "shared"))
    if not folder.is_dir():
        reason = f"the outside test data isn't at {folder}; set PACDSL_SHARED"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return folder


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """Tests neither see the user's cache and resident worker, nor leave their own running."""
    from pacdsl.runtimes.worker.client import stop

    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PACDSL_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield
        stop()
