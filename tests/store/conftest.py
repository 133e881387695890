import pytest

from tests.support.postgres import BOTH_DATABASES, new_database


@pytest.fixture(params=BOTH_DATABASES)
def url(request, tmp_path):
    return new_database(request.param, tmp_path)
