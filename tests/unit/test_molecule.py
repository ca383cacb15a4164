from pathlib import Path

import yaml

SCENARIO = Path(__file__).parents[2] / "molecule/default"


def test_the_verify_steps_name_exactly_the_directories_that_hold_tests():
    """Molecule passes a step whose argument is a file, or a directory with no tests."""
    steps = yaml.safe_load((SCENARIO / "molecule.yml").read_text())["scenario"]["test_sequence"]
    named = {SCENARIO / step.split()[1] for step in steps if step.startswith("verify")}
    assert named == {test.parent for test in SCENARIO.rglob("test_*.py")}
