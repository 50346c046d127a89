"""Fetching the embedded server, and choosing its build."""

import asyncio
import re
import shutil

import pytest

from ledger.embedded import EmbeddedServer, apt, conda_forge, debian
from ledger.errors import EmbeddedServerError
from ledger.settings import Settings
from tests.support import processes
from tests.support.common import ROOT
from tests.support.embedded import command, copy_cache, finish, kill_when, query


@pytest.mark.long
def test_a_deleted_cache_is_fetched_again_despite_interruptions_and_a_rival(tmp_path, make_server):
    cache = copy_cache(tmp_path / "cache: é, too")
    old, new = make_server(tmp_path / "old", cache=cache), make_server(tmp_path / "new", cache=cache)
    old.start()
    query(old, "CREATE TABLE kept AS SELECT 1 AS n")
    shutil.rmtree(cache)

    kill_when(command(tmp_path / "old", cache), cache, "postgresql/partial-*/apt/lists/partial/*")
    kill_when(command(tmp_path / "old", cache), cache, "postgresql/partial-*/tree/usr")
    results = [finish(process) for process in [command(tmp_path / "old", cache), command(tmp_path / "new", cache)]]

    assert sum("Downloading PostgreSQL" in progress for _, progress in results) == 1
    assert not list(cache.glob("postgresql/partial-*"))
    assert query(old, "SELECT n FROM kept") == 1
    for server in (old, new):
        query(server, "CREATE EXTENSION vector")


def test_a_mirror_without_debians_signature_is_refused(tmp_path, make_server):
    suite = tmp_path / "mirror/dists/trixie"
    suite.mkdir(parents=True)
    (suite / "Release").write_text("Codename: trixie\nComponents: main\n")
    server = make_server(tmp_path / "home", cache=tmp_path / "cache", debian_mirror=(tmp_path / "mirror").as_uri())
    with pytest.raises(EmbeddedServerError, match=r"(?s)LEDGER_DEBIAN_MIRROR.*is not signed"):
        server.start()


def test_without_apt_the_error_names_the_alternative(tmp_path, make_server, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(EmbeddedServerError, match=r"apt, which this system lacks.*LEDGER_URL"):
        make_server(tmp_path / "home", cache=tmp_path / "cache").start()


def test_without_debians_keys_the_error_names_the_package(tmp_path, make_server, monkeypatch):
    monkeypatch.setattr(apt, "KEYRING", tmp_path / "absent.gpg")
    with pytest.raises(EmbeddedServerError, match="install debian-archive-keyring"):
        make_server(tmp_path / "home", cache=tmp_path / "cache").start()


@pytest.fixture
def without_apt(tmp_path, monkeypatch):
    """A system that lacks Debian's tools, and a user who has chosen no build."""
    EmbeddedServer(Settings()).program("postgres")  # Fills the usual cache while apt is still there.
    (tmp_path / "bin").mkdir()
    for name in ("sync", "setsid"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.delenv("LEDGER_EMBEDDED")
    monkeypatch.delenv("LEDGER_DEBIAN_MIRROR", raising=False)


@pytest.mark.long
def test_without_apt_the_server_comes_from_conda_forge_and_stays_so(without_apt, tmp_path, make_server, caplog):
    caplog.set_level("INFO", "ledger")
    server = make_server(tmp_path / "home", cache=tmp_path / "cache é")

    async def start_as_a_notebook_would():
        server.start()

    asyncio.run(start_as_a_notebook_would())
    assert re.search(r"has no Apache AGE, so everything works but Cypher.*need apt", caplog.text)
    query(server, "CREATE EXTENSION vector; CREATE TABLE kept AS SELECT 1 AS n; SET timezone = 'Asia/Tokyo'")
    assert not list(tmp_path.glob("cache*/*/partial-*"))

    server.stop()
    # Debian's build is in the usual cache, and a new home would get it.
    server = make_server(tmp_path / "home")
    server.start()
    assert query(server, "SELECT n FROM kept") == 1
    for _ in ("running", "stopped"):
        with pytest.raises(EmbeddedServerError, match="made by the conda-forge build"):
            make_server(tmp_path / "home", embedded="debian").start()
        server.stop()


@pytest.mark.parametrize(
    ("major", "build", "words"),
    [("17", "auto", "need apt"), ("17", "conda-forge", "made by the debian build"), ("16", "auto", "PostgreSQL 16")],
)
def test_a_home_is_opened_only_by_the_build_that_made_it(without_apt, tmp_path, make_server, major, build, words):
    data = tmp_path / "home/postgresql/data"
    data.mkdir(parents=True)
    (data / "PG_VERSION").write_text(f"{major}\n")
    with pytest.raises(EmbeddedServerError, match=words):
        make_server(tmp_path / "home", cache=tmp_path / "cache", embedded=build).start()
    assert [path.name for path in data.iterdir()] == ["PG_VERSION"]
    assert not (tmp_path / "cache/conda-forge").exists()


def test_a_failed_download_does_not_cost_a_home_its_age(tmp_path, make_server, monkeypatch):
    monkeypatch.setattr(debian, "host_mirrors", lambda: [(tmp_path / "unreachable").as_uri()])
    server = make_server(tmp_path / "home", cache=tmp_path / "cache", embedded="auto", debian_mirror=None)
    with pytest.raises(EmbeddedServerError, match=r"(?s)Check the network.*LEDGER_EMBEDDED=conda-forge"):
        server.start()
    assert not (tmp_path / "cache/conda-forge").exists()

    later = make_server(tmp_path / "home", embedded="auto")
    later.start()
    query(later, "CREATE EXTENSION age")


def test_naming_a_debian_mirror_rules_out_the_fallback(without_apt, tmp_path, make_server):
    with pytest.raises(EmbeddedServerError, match="need apt"):
        make_server(tmp_path / "home", cache=tmp_path / "cache", debian_mirror=tmp_path.as_uri()).start()


def test_a_failure_of_conda_forge_is_quoted_and_leaves_nothing(tmp_path, make_server, monkeypatch):
    monkeypatch.setattr(conda_forge, "PACKAGES", ["postgresql >=>"])
    with pytest.raises(EmbeddedServerError, match=r"from conda-forge.*LEDGER_URL.*\n  \S"):
        make_server(tmp_path / "home", cache=tmp_path / "cache", embedded="conda-forge").start()
    assert [path.name for path in (tmp_path / "cache/conda-forge").iterdir()] == ["install.lock"]


def test_the_images_settings_switch_the_embedded_server_off(tmp_path, monkeypatch, cluster, database):
    for name, value in re.findall(r"(LEDGER_\w+)=(\S+)", (ROOT / "docker/ledger.Dockerfile").read_text()):
        monkeypatch.setenv(name, value)
    for name in ("LEDGER_HOME", "LEDGER_CACHE"):
        monkeypatch.setenv(name, str(tmp_path / "unused"))
    for name in ("status", "migrate", "doctor", "programs"):
        assert "switched off (LEDGER_EMBEDDED=off). Set LEDGER_URL" in processes.command(None, name, code=1)
    assert not (tmp_path / "unused").exists()
    assert "Healthy" in processes.command(cluster.url(database), "status")
