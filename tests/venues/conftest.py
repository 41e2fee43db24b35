from datetime import UTC, datetime

import pytest

from astra.clock import ManualClock


@pytest.fixture
def clock():
    return ManualClock(datetime(2027, 2, 20, 9, tzinfo=UTC))
