"""Commits named paths. Nothing here resets, cleans, stashes, or touches what someone else has staged."""

from __future__ import annotations

import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from copperhead.errors import CopperheadError, SetupError
from copperhead.project.storage.git_locks import clear_abandoned, mark_running

TIME_LIMIT = 300  # seconds; a commit runs the user's hooks

_OWN_IDENTITY = ("-c", "user.name=copperhead", "-c", "user.email=copperhead@localhost")
# Git sets these for its hooks, where they would point us at the caller's repository.
_REDIRECTS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE")
# Without the bracket, these words are about a worktree or submodule whose link is broken.
_NO_REPOSITORY = "not a git repository (or any"


class Commit(NamedTuple):
    id: str
    short: str
    date: str
    subject: str


def ensure_repository(root: Path) -> None:
    """Makes a repository if the folder is in none, or in one that ignores it."""
    if not is_in_repository(root) or (
        locate_in_repository(root) and not _run(root, "check-ignore", ".").returncode
    ):
        init(root)


def is_in_repository(root: Path) -> bool:
    """Tells whether a repository holds the folder. Raises SetupError if git refuses it or cannot tell."""
    asked = _run(root, "rev-parse", "--git-dir", english=True)
    if not asked.returncode:
        return True
    said = " ".join(asked.stderr.replace("fatal: ", "").split()) or f"exit status {asked.returncode}"
    if _NO_REPOSITORY in said:
        if not (damaged := _unreadable_repository_above(root)):
            return False
        said = f"{damaged} is damaged or cannot be read"
    step = (
        "If you trust the folder's owner, add that exception yourself"
        if "safe.directory" in said
        else "Fix that, so that `git status` works in the folder"
    )
    raise SetupError(f"git cannot work in {root}: {said}\n{step}, then run the command again.")


def _unreadable_repository_above(root: Path) -> Path | None:
    """Git passes over such a repository in silence."""
    for git_dir in (folder / ".git" for folder in root.parents):
        in_use = os.path.isdir(git_dir / "objects") or (git_dir.is_dir() and not os.access(git_dir, os.X_OK))
        if in_use and _run(root, "rev-parse", "--resolve-git-dir", str(git_dir)).returncode:
            return git_dir
    return None


def init(root: Path) -> None:
    """Makes a repository in the folder."""
    _run_or_raise(root, "init", "--quiet")


def commit(root: Path, paths: Sequence[str], message: str) -> str | None:
    """Commits these paths alone. Returns the commit's id, or None if they are unchanged or ignored."""
    git_dir = root / _run_or_raise(root, "rev-parse", "--git-dir").rstrip("\n")
    clear_abandoned(git_dir)
    changed = _find_changed(root, paths)
    if not changed:
        return None
    listed = ("--pathspec-from-file=-", "--pathspec-file-nul")
    identity = _OWN_IDENTITY if _run(root, "var", "GIT_COMMITTER_IDENT").returncode else ()
    only = ("--literal-pathspecs", "commit", "--quiet", "--only", "--message", message, *listed)
    with mark_running(git_dir) as mark:
        if present := [path for path in changed if (root / path).exists()]:
            _run_or_raise(root, "--literal-pathspecs", "add", *listed, feed="\0".join(present), inherit=mark)
        _run_or_raise(root, *identity, *only, feed="\0".join(changed), inherit=mark)
    return _run_or_raise(root, "rev-parse", "HEAD").strip()


def was_ever_committed(root: Path, path: str) -> bool:
    """Tells whether any commit has touched the path."""
    return bool(_find_last_commit_id(root, path))


def find_last_change(root: Path, path: str) -> Commit | None:
    """Finds the commit that gave a file the content it has now, if there is one."""
    last = _find_last_commit_id(root, path)
    return find_commit(root, last) if last and not find_uncommitted(root, [path]) else None


def list_commits(root: Path, paths: Sequence[str], most: int) -> list[Commit]:
    """Lists the latest commits that touched any of the paths, newest first."""
    form = "--format=%H%x00%h%x00%cs%x00%s"
    log = ("--literal-pathspecs", "log", f"-{most}", "--no-show-signature", form, "--", *paths)
    lines = _run(root, *log).stdout.split("\n") if shutil.which("git") else []
    return [Commit(*line.split("\0")) for line in lines if line]


def _find_last_commit_id(root: Path, path: str) -> str:
    log = ("--literal-pathspecs", "log", "-1", "--format=%H", "--", path)
    return _run(root, *log).stdout.strip() if shutil.which("git") else ""


def find_deleted(root: Path, missing: Sequence[str]) -> list[str]:
    """Picks those of some missing files that the last commit has."""
    if not missing or not shutil.which("git"):
        return []
    found = _run(root, "--literal-pathspecs", "ls-tree", "-z", "--name-only", "HEAD", "--", *missing)
    return [name for name in found.stdout.split("\0") if name]


def find_commit(root: Path, ref: str) -> Commit:
    """Resolves a commit, branch or tag. Raises SetupError if git does not know it."""
    if not is_in_repository(root):
        raise SetupError(
            f"{root} has no git history to compare with (not a git repository). "
            "Commit the project first, or leave out --since."
        )
    found = _run(root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
    if found.returncode or not found.stdout.strip().isalnum():
        raise SetupError(
            f"git knows no commit {ref!r} here. Name a commit, branch or tag, such as HEAD~1; "
            "`git log --oneline` lists the commits."
        )
    form = "--format=%H%n%h%n%cs%n%s"
    log = _run_or_raise(root, "log", "-1", "--no-show-signature", form, found.stdout.strip(), "--")
    return Commit(*log.split("\n")[:4])


def locate_in_repository(root: Path) -> str:
    """Gives the folder's place in its repository, such as `hardware/`, or nothing at the top."""
    return _run_or_raise(root, "rev-parse", "--show-prefix").rstrip("\n")


def read_at_commit(root: Path, commit: Commit, path: str) -> str | None:
    """Reads a file, named from the repository's top. None if the commit has no such file."""
    done = _run(root, "cat-file", "blob", f"{commit.id}:{path}")
    return None if done.returncode else done.stdout


def list_at_commit(root: Path, commit: Commit) -> list[str]:
    """Lists the folder's files in a commit."""
    return _run_or_raise(root, "ls-tree", "-r", "-z", "--name-only", commit.id).split("\0")[:-1]


def list_changed_since(root: Path, commit: Commit, patterns: Sequence[str]) -> list[str]:
    """Lists the files that match and differ from a commit's, untracked ones included."""
    # A plain diff rewrites the index. Without that, it takes --numstat to pass over a touched file.
    diff = ("-c", "diff.autoRefreshIndex=false", "diff", "--numstat", "-z", "--relative", "--no-renames")
    counted = _run_or_raise(root, *diff, commit.id, "--", *patterns).split("\0")[:-1]
    new = _run_or_raise(root, "ls-files", "-z", "--others", "--exclude-standard", "--", *patterns)
    return sorted({*(entry.split("\t", 2)[2] for entry in counted), *new.split("\0")[:-1]})


def find_uncommitted(root: Path, paths: Sequence[str]) -> list[str]:
    """Finds the files that the last commit cannot give back: edited, untracked or ignored."""
    tracked, changed = set(_run_or_raise(root, "ls-files", "-z").split("\0")), _find_changed(root, paths)
    return [path for path in paths if path in changed or path not in tracked]


def _find_changed(root: Path, paths: Sequence[str]) -> list[str]:
    prefix = locate_in_repository(root)
    status = _run_or_raise(
        root, "--no-optional-locks", "status", "--porcelain", "-z", "-uall", "--no-renames", "."
    )
    # "AD" was staged and then removed, so no commit has it.
    differing = {entry[3:] for entry in status.split("\0") if not entry.startswith("AD")}
    return [path for path in paths if prefix + path in differing]


def _run_or_raise(root: Path, *arguments: str, feed: str = "", inherit: Sequence[int] = ()) -> str:
    done = _run(root, *arguments, feed=feed, inherit=inherit)
    if done.returncode:
        said = (done.stderr + done.stdout).strip() or f"exit status {done.returncode}"
        raise CopperheadError(
            f"git failed: {said}\nThe work is saved in {root}. Fix that, then run the command again."
        )
    return done.stdout


def _run(
    root: Path, *arguments: str, feed: str = "", inherit: Sequence[int] = (), english: bool = False
) -> subprocess.CompletedProcess[str]:
    environment = {name: value for name, value in os.environ.items() if name not in _REDIRECTS}
    if english:
        environment["LC_ALL"] = "C"
    try:
        process = subprocess.Popen(
            ["git", *arguments],
            cwd=root,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            errors="replace",
            pass_fds=inherit,
        )
    except FileNotFoundError:
        raise SetupError("git is not installed. Get it from https://git-scm.com/downloads.") from None
    with process:
        try:
            said = process.communicate(feed, TIME_LIMIT)
        except subprocess.TimeoutExpired:
            raise CopperheadError(
                f"git did not finish within {TIME_LIMIT} s. The work is saved in {root}. "
                "See whether a hook or a signing prompt is waiting, then run the command again."
            ) from None
        finally:
            process.terminate()  # unlike a kill, this lets git remove its lock files
            process.wait()
    return subprocess.CompletedProcess(process.args, process.returncode, *said)
