"""The standing lab's Spec, shared by every process that attaches to it."""

from lab.machine import LabError
from lab.places import STATE
from lab.spec import Spec

SPEC = STATE / "spec.json"


def read_spec() -> Spec:
    if not SPEC.exists():
        raise LabError("No lab is standing. Start one with `make lab-up`.")
    return Spec.from_json(SPEC.read_text())


def write_spec(spec: Spec) -> None:
    STATE.mkdir(parents=True, exist_ok=True)
    SPEC.write_text(spec.to_json())
