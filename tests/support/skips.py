"""A pytest plugin, so that no check passes by being absent."""

import os
from collections import Counter

import pytest

NO_SKIPS = "USEEVENTS_NO_SKIPS"
_left_out = []


def skip_when_done(reason):
    """For one check among many. Stopping halfway would leave a shared study changed for the next test."""
    _left_out.append(reason)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    _left_out.clear()
    yield
    if _left_out:
        pytest.skip(_left_out[0])


def _reason(report):
    return report.longrepr[2].removeprefix("Skipped: ")


def _refuse_skip(report):
    if report.skipped and not hasattr(report, "wasxfail") and os.environ.get(NO_SKIPS):
        report.outcome, report.longrepr = "failed", f"Skipped, which {NO_SKIPS} forbids: {_reason(report)}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _refuse_skip((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _refuse_skip((yield))


def pytest_terminal_summary(terminalreporter):
    if reasons := Counter(map(_reason, terminalreporter.stats.get("skipped", []))):
        causes = "; ".join(f"{count} as {reason}" for reason, count in reasons.most_common())
        terminalreporter.write_line(f"Tests left out: {causes}.", yellow=True)
