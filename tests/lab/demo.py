"""A whole migration under load, as a user would type it."""

import sys
import time

from lab import Lab
from lab.machine import LabError


def run(lab: Lab, tag: str) -> None:
    print(f"\n$ ansible-playbook -i .lab/inventory migrate.yml --tags {tag}", flush=True)
    playbook, shown = lab.start_playbook("--tags", tag), 0
    try:
        while True:
            has_ended, output = playbook.poll() is not None, playbook.output
            print(output[shown:], end="", flush=True)
            shown = len(output)
            if has_ended:
                break
            time.sleep(0.1)
    finally:
        playbook.kill()
    if playbook.returncode:
        raise LabError(f"{tag} failed.")


def migrate(lab: Lab) -> bool:
    lab.load.start()
    run(lab, "phase1")
    run(lab, "phase2")
    lab.load.start_dest_writer()
    before = lab.client.registrations(lab.dests[0])["brokers"]
    run(lab, "phase3")
    run(lab, "verify")
    after = lab.client.registrations(lab.dests[0])["brokers"]
    report = lab.load.finish()
    if report.dest is None:
        raise LabError("The writers on the dests left no report.")
    bounced = [broker for broker in before if after.get(broker) != before[broker]]
    print(f"Messages acknowledged  {report.acknowledged}")
    print(f"Messages lost          {len(report.lost)}")
    print(f"Brokers bounced        {len(bounced)}")
    print(f"Window                 {report.dest.longest_gap:.2f} s, the longest gap between a client's writes")
    return not report.lost and not bounced


def main() -> None:
    try:
        sys.exit(0 if migrate(Lab.up()) else 1)
    except LabError as error:
        sys.exit(str(error))
    finally:
        Lab().down()


if __name__ == "__main__":
    main()
