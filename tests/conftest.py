"""Keeps every test away from the settings, identity and model accounts of whoever runs it."""

import gc
import os
import re

import pytest
from hypothesis import HealthCheck, settings
from support.preloading import run_preloaded

# As the command line does.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
gc.set_threshold(100_000)
# Nearly half of a short run of kicad-cli goes to malloc and page faults. This saves a fifth of the run.
os.environ.setdefault(
    "GLIBC_TUNABLES", "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=33554432:glibc.malloc.tcache_count=65535"
)

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")

_PERSONAL = re.compile(
    r"(ANTHROPIC|OPENAI|OPENROUTER|CLAUDE|COPPERHEAD(?!_KICAD_(CLI|SHARE)$)|GIT)_.*|.*_API_KEY|EMAIL"
    r"|(HTTPS?|ALL)_PROXY|FORCE_COLOR|CLICOLOR_FORCE",
    re.IGNORECASE,
)


def pytest_addoption(parser):
    parser.addoption(
        "--all-examples", action="store_true", help="take every example through all eight stages"
    )


def pytest_collection_finish():
    gc.freeze()  # the tests and the modules stay to the end, so the collector need not search them


@pytest.fixture(scope="session", autouse=True)
def isolated_user(tmp_path_factory):
    """A user who has never opened KiCad and has no git identity. The library index is kept between tests."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        for name in [*filter(_PERSONAL.fullmatch, os.environ)]:
            patch.delenv(name)
        for kind in ("CONFIG", "CACHE", "DATA", "STATE"):
            patch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
        patch.setenv("COPPERHEAD_DATA_DIR", str(home / "data" / "copperhead"))
        patch.setenv("KICAD_CONFIG_HOME", str(home / "kicad"))
        patch.setenv("COPPERHEAD_CACHE_DIR", str(_shared_folder(tmp_path_factory) / "cache"))
        patch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path_factory.getbasetemp()))
        yield home


@pytest.fixture(scope="session", autouse=True)
def quicker_kicad():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("copperhead.kicad.cli.kicad_cli.run_supervised", run_preloaded)
        yield


@pytest.fixture(autouse=True)
def no_recalled_drafts(request, monkeypatch):
    """A test that drafts twice means the engines to run twice."""
    if not request.module.__name__.endswith("test_quick_draft"):
        monkeypatch.setattr("copperhead.operations.board.quick_draft.recall_draft", lambda project: None)


def _shared_folder(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
