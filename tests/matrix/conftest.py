import pytest
from lab import Lab


@pytest.fixture(scope="session")
def lab():
    return Lab.attach()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.failed and call.when == "call":
        lab = Lab.attach()
        for host in (lab.sources[0], lab.dests[0], lab.brokers[0]):
            recent = f"journalctl --output=cat -n 20 -u {host.service}; tail /var/lib/zk_migration/dest/guard.log"
            report.sections.append((f"{host.name}'s log", host.run(f"({recent}) | cut -c -240", check=False).stdout))
    return report
