from pathlib import Path

import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._zookeeper.txnlog.store import Store


@pytest.fixture
def store(tmp_path: Path) -> Store:
    return Store(str(tmp_path))
