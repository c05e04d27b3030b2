"""Fixtures that choose a kernel set and prove that it ran."""

import os

import pytest
from hypothesis import HealthCheck, settings

from resizefast._engine import native
from resizefast._peers import probe

os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"  # or importing it asks the network for its newest release

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

ALL_ISAS = [native.isa_name(code) for code in range(native.lib.RF_ISA_COUNT)]
KERNEL_BITS = {name[7:].lower(): getattr(native.lib, name) for name in dir(native.lib) if name.startswith("RF_RAN_")}

_sets_that_ran = set()


class Runs(list):
    """The report of each call into the C, oldest first."""

    def count_of(self, kernel):
        return sum(bool(report & KERNEL_BITS[kernel]) for report in self)

    def take(self):
        """Return the kernels that ran since the last look, having checked that some did, and in the chosen set."""
        assert self, "no kernel ran"
        assert {report & 0xF for report in self} == {native.isa}
        names = {name for name, bit in KERNEL_BITS.items() if any(report & bit for report in self)}
        self.clear()
        return names


@pytest.fixture
def runs(monkeypatch):
    reports, call = Runs(), native.call

    def recording_call(*arguments):
        report = call(*arguments)
        reports.append(report)
        _sets_that_ran.add(native.isa_name(report & 0xF))
        return report

    monkeypatch.setattr(native, "call", recording_call)
    return reports


@pytest.fixture(params=ALL_ISAS)
def isa(request, monkeypatch):
    if request.param not in native.ISAS:
        pytest.skip(f"this CPU cannot run the {request.param} kernels")
    monkeypatch.setattr(native, "isa", native.ISAS[request.param])
    return request.param


@pytest.fixture
def fresh_probes():
    """Forget what is known of the installed peers, before the test and after it."""
    probe.forget()
    yield
    probe.forget()


def pytest_sessionfinish(session):
    if hasattr(session.config, "workeroutput"):
        session.config.workeroutput["sets"] = sorted(_sets_that_ran)


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    _sets_that_ran.update(getattr(node, "workeroutput", {}).get("sets", ()))


def pytest_terminal_summary(terminalreporter):
    ran = [name for name in ALL_ISAS if name in _sets_that_ran]
    idle = [name for name in ALL_ISAS if name not in _sets_that_ran]
    terminalreporter.write_line(f"kernel sets run from Python: {', '.join(ran) or 'none'}; not run: {', '.join(idle)}")
