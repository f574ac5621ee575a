"""The bootstrap's decisions, against an apt that only takes notes."""

import os
import pty
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
MACHINE = """
set -euo pipefail
. "$ROOT/scripts/bootstrap.sh"
os_release=$PWD/os-release backports_list=$PWD/backports.list
id() { echo "$USER_ID"; }
sudo() { echo "sudo $1" >>log; shift; "$@"; }
missing_tools() { [ ! -e no-python ] || echo python3-venv; }
missing_kicad() { [ -e installed ] || echo kicad kicad-symbols; }
venv_is_current() { [ -e venv ]; }
install_venv() {
    echo >>pip-runs
    [ ! -e log ] || cp log before-pip
    [ ! -e pip-fails ] || stop "pip failed"
    touch venv
}
bootstrap test
"""
APT = """#!/bin/sh
case "$*" in
    *"Release: bookworm-backports"*) [ ! -e has-backports ] || echo http://mirror.example/debian/ ;;
    *"Release: bookworm-updates"*) echo http://mirror.example/debian/ ;;
    *indextargets*) echo http://vendor.example/apt/ ;;
    *install*) echo "apt-get $*" >>log; touch installed ;;
esac
"""


@pytest.fixture
def bootstrap(tmp_path):
    (tmp_path / "apt-get").write_text(APT)
    (tmp_path / "apt-get").chmod(0o755)

    def run(system="ID=debian\nVERSION_ID=12\n", user=0, stdin=subprocess.DEVNULL):
        (tmp_path / "os-release").write_text(system)
        env = os.environ | {
            "ROOT": str(ROOT),
            "USER_ID": str(user),
            "PATH": f"{tmp_path}:{os.environ['PATH']}",
        }
        return subprocess.run(
            ["bash", "-c", MACHINE], cwd=tmp_path, env=env, stdin=stdin, capture_output=True, text=True
        )

    return run


def test_debian_12_gets_kicad_from_the_backports_of_its_own_mirror_once(bootstrap, tmp_path):
    first = bootstrap()
    assert first.returncode == 0
    assert "from bookworm-backports: kicad kicad-symbols" in first.stderr
    assert (
        tmp_path / "backports.list"
    ).read_text() == "deb http://mirror.example/debian bookworm-backports main\n"
    assert "-t bookworm-backports kicad kicad-symbols" in (tmp_path / "log").read_text()
    assert (tmp_path / "venv").exists()
    again = bootstrap()
    assert (again.returncode, again.stderr) == (0, "")


def test_a_user_with_backports_goes_through_sudo_and_gets_no_second_source(bootstrap, tmp_path):
    (tmp_path / "has-backports").touch()
    assert bootstrap(user=1000).returncode == 0
    assert "sudo -n\napt-get" in (tmp_path / "log").read_text()
    assert not (tmp_path / "backports.list").exists()


def test_a_newer_debian_needs_no_backports(bootstrap, tmp_path):
    assert bootstrap("ID=debian\nVERSION_ID=13\n").returncode == 0
    assert "backports" not in (tmp_path / "log").read_text()


def test_pip_waits_for_a_python_that_apt_has_to_bring(bootstrap, tmp_path):
    (tmp_path / "no-python").touch()
    assert bootstrap().returncode == 0
    assert (tmp_path / "before-pip").read_text() == (tmp_path / "log").read_text()


def test_pip_runs_beside_apt_and_again_after_it_if_it_failed(bootstrap, tmp_path):
    (tmp_path / "pip-fails").touch()
    done = bootstrap()
    assert (done.returncode, done.stderr.count("pip failed")) == (2, 1)
    assert len((tmp_path / "pip-runs").read_text().splitlines()) == 2


def test_it_stops_if_apt_fails(bootstrap, tmp_path):
    (tmp_path / "apt-get").write_text(APT.replace("touch installed", "exit 100"))
    done = bootstrap()
    assert (done.returncode, done.stderr.splitlines()[-1][:21]) == (2, "apt could not install")


def test_elsewhere_it_says_how_to_get_kicad(bootstrap, tmp_path):
    done = bootstrap("ID=fedora\nVERSION_ID=42\n")
    assert done.returncode == 2
    assert "kicad.org/download" in done.stderr
    assert not (tmp_path / "log").exists()


@pytest.mark.parametrize(("answer", "installs"), [(b"n\n", False), (b"\n", True)])
def test_on_a_terminal_it_asks_first(bootstrap, tmp_path, answer, installs):
    keyboard, terminal = pty.openpty()
    os.write(keyboard, answer)
    done = bootstrap(stdin=terminal)
    os.close(keyboard)
    os.close(terminal)
    assert "Go ahead?" in done.stderr
    assert (done.returncode == 0, (tmp_path / "installed").exists()) == (installs, installs)


@pytest.mark.parametrize(("purpose", "wanted"), [("test", True), ("demo", False)])
def test_only_the_tests_want_a_working_avr_compiler_and_browser(purpose, wanted):
    broken = (
        "avr-gcc() { return 1; }; chromium() { return 1; }; firefox() { false; }; firefox-esr() { false; }"
        "; pdftotext() { false; }"
    )
    script = f'. scripts/bootstrap.sh; {broken}; missing_tools "" {purpose}'
    done = subprocess.run(["bash", "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert ("gcc-avr avr-libc" in done.stdout) == wanted
    assert ("chromium firefox-esr poppler-utils" in done.stdout) == wanted


def test_the_quick_selection_exists_and_reaches_every_package():
    listed = [ROOT / line for line in (ROOT / "tests/quick.txt").read_text().split()]
    assert [path for path in listed if not path.exists()] == []
    packages = {path.parent.name for path in (ROOT / "src/copperhead").glob("*/__init__.py")}
    assert packages <= {path.relative_to(ROOT / "tests").parts[0] for path in listed}
