import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._ops import restart, roll_waits


@pytest.fixture(autouse=True, scope="module")
def waits_end_at_once():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(roll_waits, "SLICE_SECONDS", -1)
        patch.setattr(roll_waits, "_LEAST_PATIENCE_SECONDS", 0)
        patch.setattr(roll_waits, "_PROBATION_SECONDS", 0)
        patch.setattr(restart, "_PROMPT_STOP_SECONDS", 0.3)
        patch.setattr(restart, "SLICE_SECONDS", 0.3)
        yield
