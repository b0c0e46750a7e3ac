import os
import subprocess

import pytest


@pytest.fixture(scope="session")
def python39():
    """The Python that Rhino 8 runs scripts in."""
    python = os.environ.get("PACDSL_PYTHON39", "python3.9")
    try:
        version = subprocess.run([python, "--version"], capture_output=True, text=True).stdout
    except OSError:
        version = ""
    if not version.startswith("Python 3.9."):
        reason = f"`{python}` doesn't run Python 3.9; put python3.9 on PATH, or set PACDSL_PYTHON39"
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    return python
