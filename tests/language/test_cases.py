"""Each plan here has the diagnostics that it should give as comments: `# error code: words of the message or hint`."""

import re
from pathlib import Path

import pytest

from pacdsl.compiler.checking import check
from pacdsl.runtimes.host import LocalHost

CASES = sorted(Path(__file__).parent.glob("*.pac"))


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_a_plan_gives_exactly_the_diagnostics_beside_its_lines(path):
    host = LocalHost()
    source = host.plan(str(path))
    wanted = {
        (number, match[1], match[2]): match[3]
        for number, line in enumerate(source.text.splitlines(), start=1)
        if (match := re.search(r"# (error|warning) ([a-z-]+): (.*)", line))
    }
    checked = check(source, host)
    found = {
        (diagnostic.location.line, diagnostic.severity, diagnostic.code): f"{diagnostic.message} {diagnostic.hint}"
        for diagnostic in checked.diagnostics
        if diagnostic.code != "unused" or path.stem == "warnings"
    }
    assert {key: words for key, words in found.items() if key not in wanted} == {}
    assert {key: found.get(key) for key, words in wanted.items() if words not in found.get(key, "")} == {}
    if not wanted:
        assert {expectation.ok for expectation in checked.evaluation.expectations.values()} == {True}
