import pytest

from tests.upgrade.releases import COMMITS, Release


@pytest.fixture(scope="session", params=COMMITS)
def version(request):
    return request.param


@pytest.fixture(scope="session")
def released(version, tmp_path_factory):
    return Release(version, tmp_path_factory.mktemp("release"))
