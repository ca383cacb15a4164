import pytest
from unit.survey.made_up import Reports


@pytest.fixture
def reports():
    return Reports()
