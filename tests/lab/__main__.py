"""The lab's command line."""

import argparse
import sys

from lab import Lab, LabError, Spec
from lab.machine import say


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m lab")
    commands = parser.add_subparsers(dest="command", required=True)
    for name, purpose in (("up", "start a fresh lab"), ("reset", "reinstall the standing lab's servers")):
        commands.add_parser(name, help=purpose).add_argument(
            "--spec", type=Spec.from_json, help="fields of Spec, as a JSON object"
        )
    for name, purpose in (("save", "make a checkpoint"), ("restore", "return to a checkpoint")):
        commands.add_parser(name, help=purpose).add_argument("name")
    commands.add_parser("down", help="remove the lab")
    commands.add_parser("start-load", help="start the producer, the consumer and the other tenant")
    commands.add_parser("finish-load", help="stop the load, and count lost messages")
    return parser.parse_args()


def main(arguments: argparse.Namespace) -> None:
    match arguments.command:
        case "up":
            Lab.up(arguments.spec)
            say("ready; try .venv/bin/ansible-playbook -i .lab/inventory migrate.yml --tags phase1")
        case "down":
            Lab().down()
        case "reset":
            Lab.attach().reset(arguments.spec)
        case "save":
            Lab.attach().save(arguments.name)
        case "restore":
            Lab.attach().restore(arguments.name)
        case "start-load":
            Lab.attach().load.start()
        case "finish-load":
            report = Lab.attach().load.finish()
            say(f"{report.acknowledged} messages acknowledged, {len(report.lost)} lost")


if __name__ == "__main__":
    try:
        main(parse_arguments())
    except LabError as error:
        sys.exit(f"lab: {error}")
