import subprocess
from pathlib import Path

import pytest

from copperhead.errors import CopperheadError
from copperhead.project.project import Project


def git(folder, *words):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "core.quotepath=off"]
    return subprocess.run([*command, *words], cwd=folder, check=True, capture_output=True, text=True).stdout


def test_a_plain_folder_becomes_a_repository_without_any_identity(tmp_path):
    project = Project(tmp_path)
    project.write("docs/é [1].md", "text")
    (tmp_path / "notes.txt").write_text("mine")
    assert project.commit("First") == git(tmp_path, "rev-parse", "HEAD").strip()
    assert git(tmp_path, "ls-files").splitlines() == [".copperhead/.gitignore", "docs/é [1].md"]
    assert git(tmp_path, "status", "--short") == "?? notes.txt\n"
    assert project.commit("Nothing") is None


def test_what_others_staged_or_changed_stays_as_it_is(tmp_path):
    git(tmp_path, "init")
    git(tmp_path, "config", "user.name", "Owner")
    git(tmp_path, "config", "user.email", "owner@example.com")
    (tmp_path / "hw").mkdir()
    for name in ("hw/staged", "hw/changed", "hw/old", ".gitignore"):
        (tmp_path / name).write_text("*.log\n")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Theirs")
    for name in ("hw/staged", "hw/changed"):
        (tmp_path / name).write_text("more")
    git(tmp_path, "add", "hw/staged")
    project = Project(tmp_path / "hw")
    project.write_all({Path("*"): "ours", Path("old"): None, Path("run.log"): "ignored", Path("brief"): "a"})
    project.write_all({Path("brief"): None})

    project.commit("Ours")
    assert git(tmp_path, "show", "--name-status", "--format=%an").split() == [
        *("Owner", "A", "hw/*", "A", "hw/.copperhead/.gitignore", "D", "hw/old")
    ]
    assert git(tmp_path, "status", "--short") == " M hw/changed\nM  hw/staged\n"


def test_a_folder_that_the_enclosing_repository_ignores_gets_its_own(tmp_path):
    git(tmp_path, "init")
    (tmp_path / ".gitignore").write_text("/demo/\n")
    project = Project(tmp_path / "demo")
    project.write("a", "text")
    assert project.commit("Ours")
    assert (tmp_path / "demo/.git").is_dir()


def test_a_refusing_hook_is_reported_and_the_next_commit_has_the_work(tmp_path):
    git(tmp_path, "init")
    hook = tmp_path / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\necho not today\nexit 1\n")
    hook.chmod(0o755)
    Project(tmp_path).write("a", "text")
    with pytest.raises(CopperheadError, match="not today\nThe work is saved"):
        Project(tmp_path).commit("Ours")
    hook.unlink()
    Project(tmp_path).commit("Ours")
    assert git(tmp_path, "show", "HEAD:a") == "text"
