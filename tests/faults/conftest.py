import pytest
import scenario
from lab import Lab, Spec


@pytest.fixture(scope="session")
def standing_lab():
    return Lab.attach()


@pytest.fixture
def lab(standing_lab):
    """At the end of phase 2, under a load that keeps Kafka's subtree busy."""
    scenario.start_loaded(standing_lab, is_quiet=False)
    return standing_lab


@pytest.fixture
def quiet(standing_lab):
    """The same, with nothing written to that subtree."""
    scenario.start_loaded(standing_lab, is_quiet=True)
    return standing_lab


@pytest.fixture
def fresh(standing_lab):
    """Before phase 1."""
    standing_lab.reset(Spec())
    return standing_lab


@pytest.fixture
def joined(standing_lab):
    """At the end of phase 1."""
    scenario.start_after(standing_lab, "phase1", "joined")
    return standing_lab


@pytest.fixture
def promoted(standing_lab):
    """At the end of phase 3."""
    scenario.start_moved(standing_lab)
    scenario.succeed(standing_lab, "phase3")
    return standing_lab


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and call.when == "call":
        for dest in Lab.attach().dests:
            recent = f"tail -n 14 {scenario.JOURNAL} | cut -c 15-240; tail /var/lib/zk_migration/dest/guard.log"
            report.sections.append((f"{dest.name}'s journal", dest.run(recent, check=False).stdout))
    return report


def pytest_terminal_summary(terminalreporter):
    """Prints what each case measured, for docs/faults.md."""
    for report in terminalreporter.getreports("passed"):
        if report.when == "call" and report.user_properties:
            figures = ", ".join(f"{name} {value}" for name, value in report.user_properties)
            terminalreporter.write_line(f"{report.nodeid.partition('::')[2]}: {figures}")
