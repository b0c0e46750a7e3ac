"""Checking and running plan text in this process."""

from pacdsl.compiler.checking import check
from pacdsl.runtimes.host import LocalHost
from pacdsl.runtimes.run import execute


def check_plan(text, directory=".", **parameters):
    """The diagnostics of `pacdsl check`."""
    host = LocalHost(directory)
    return check(host.plan("plan.pac", text), host, parameters).diagnostics


def run_plan(text, **request):
    """The report, as `--json` prints it. Keywords are fields of `Request`."""
    return execute({"source": text, **request})


def errors(report):
    return [diagnostic for diagnostic in report["diagnostics"] if diagnostic["severity"] == "error"]


def codes(report):
    return [diagnostic["code"] for diagnostic in report["diagnostics"]]


def build(text, **request):
    """The first output of a plan that must have no errors."""
    report = run_plan(text, **request)
    assert report["ok"], errors(report)
    return report["outputs"][0]
