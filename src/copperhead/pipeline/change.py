"""`do`: a model makes one change in a copy of the project, which takes it only if it brings no error."""

from __future__ import annotations

import shutil
import tempfile
import textwrap
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING

from copperhead.agent.choice import ModelChoice
from copperhead.agent.outcome import Allowance, Ending
from copperhead.agent.redaction import Redactor
from copperhead.agent.transcript import Transcript
from copperhead.errors import CopperheadError, SetupError
from copperhead.gates.schematic.freshness import has_circuit
from copperhead.kicad import install
from copperhead.kicad.cli.temporary import open_temporary_folder
from copperhead.operations.pending_change import NO_CIRCUIT, PendingChange
from copperhead.pipeline import delivery
from copperhead.pipeline.change_result import ChangeResult
from copperhead.pipeline.create import resolve_model
from copperhead.pipeline.run import make_run_folder
from copperhead.pipeline.runner import NO_TOOL_CALLED, read_token_allowance, read_turn_timeout
from copperhead.pipeline.summary import escape_inline, format_item
from copperhead.pipeline.uncommitted_change import locate_note, plan_note_write, read_uncommitted
from copperhead.project.project import Project
from copperhead.project.scratch import Scratch
from copperhead.project.storage import files, git
from copperhead.words import join_list

if TYPE_CHECKING:
    from pydantic_ai.models import Model

MAX_REQUEST_CHARACTERS = 20_000

_SUBJECT_CHARACTERS = 72
_NO_MODEL = (
    "`do` needs a model, and none is chosen. Name one with --model, such as anthropic:ID, or in "
    "COPPERHEAD_MODEL. With a coding agent, use `copperhead mcp`. To state the change yourself, "
    "use `copperhead edit`."
)


def run_change(
    project: Project,
    request: str,
    *,
    model: str | Model | None = None,
    dry_run: bool = False,
    max_run_tokens: int | None = None,
    progress: Callable[[str], None] = lambda line: None,
) -> ChangeResult:
    """Has a model make a change. If that falls short it is not `ok`; a missing prerequisite raises."""
    if not request.strip() or len(request) > MAX_REQUEST_CHARACTERS:
        raise SetupError(
            f"Say what to change in 1 to {MAX_REQUEST_CHARACTERS:,} characters, as in "
            '`copperhead do "Make R3 4k7"`.'
        )
    if not has_circuit(project):
        raise SetupError(NO_CIRCUIT)
    if (chosen := resolve_model(project, model)) is None:
        raise SetupError(_NO_MODEL)
    allowance = read_token_allowance(project, max_run_tokens)
    install.find_command()
    if not dry_run:
        git.is_in_repository(project.root)  # git's refusal is told before a model is paid
    if isinstance(chosen, ModelChoice):
        chosen.read_key()  # a missing key is told before any work
    redact = Redactor(chosen.key_variable if isinstance(chosen, ModelChoice) else None)
    with ExitStack() as held:
        if not dry_run:
            held.enter_context(project.lock())
        scratch = Scratch(project, Path(held.enter_context(open_temporary_folder())))
        folder = Path(tempfile.mkdtemp(prefix="copperhead-dry-run-")) if dry_run else make_run_folder(project)
        name = str(chosen) if isinstance(chosen, ModelChoice) else chosen.model_name
        result = ChangeResult(redact(request.strip()), dry_run, name, folder / "summary.md")
        transcript = Transcript(folder / "transcript.jsonl", redact)
        transcript.record("start", model=name, request=result.request, dryRun=dry_run)
        _ChangeRun(scratch, chosen, allowance, transcript, result, lambda line: progress(redact(line))).run()
    return result


@dataclass
class _ChangeRun:
    scratch: Scratch
    model: ModelChoice | Model
    allowance: Allowance
    transcript: Transcript
    result: ChangeResult
    progress: Callable[[str], None]

    def run(self) -> None:
        result = self.result
        try:
            self._work()
        except SetupError as error:
            result.error = self._to_shown(str(error))
            if result.applied:
                raise
            self._keep_attempt()
            kept = f" The attempt is kept in {result.attempt}" if result.attempt else ""
            raise SetupError(f"{result.error} The project is as it was.{kept}") from None
        except CopperheadError as error:
            result.error = self._to_shown(str(error))
        except BaseException as error:
            result.error = self._to_shown(f"Interrupted ({error!r}).")
            self.progress(f"Interrupted. What was done is told in {result.summary}")
            raise
        finally:
            self._keep_attempt()
            try:
                self.transcript.record("end", ok=result.ok, error=result.error, commit=result.commit)
                files.write_atomic(result.summary, result.as_summary())
            except CopperheadError:  # which must not hide whether the change was made
                result.notes.append("The summary could not be saved. Check the disk's free space.")
        if result.applied:
            locate_note(self.scratch.original).unlink(missing_ok=True)

    def _keep_attempt(self) -> None:
        if (
            self.result.applied
            or self.result.attempt
            or not (changes := delivery.collect_changes(self.scratch))
        ):
            return
        self._describe(changes)
        copy, place = self.scratch.copy.root, self.result.summary.with_name("attempt")
        try:
            shutil.move(copy, place)
        except OSError:  # the project's disk is full, and a rename beside the copy takes no room
            shutil.rmtree(place, ignore_errors=True)
            place = copy.replace(Path(tempfile.mkdtemp(prefix="copperhead-attempt-"), "attempt"))
        self.result.attempt = place

    def _work(self) -> None:
        result = self.result
        if not result.dry_run and self._finish_earlier():
            return
        self.progress("Checking the project as it is")
        change = PendingChange(self.scratch.copy, self.progress)
        self._ask_the_model(change)
        if delivery.collect_changes(self.scratch):
            self._settle(change)
            self._log()
            if not result.dry_run:
                self._apply()
        elif not result.usage.tool_calls:
            result.notes.append(NO_TOOL_CALLED)

    def _finish_earlier(self) -> bool:
        """Commits the change of a run that was cut short. True if it is the one that is asked for."""
        project, result = self.scratch.original, self.result
        if not (earlier := read_uncommitted(project)):
            locate_note(project).unlink(missing_ok=True)
            return False
        commit = self._commit(earlier.names, earlier.message)
        if earlier.request != result.request:
            locate_note(project).unlink()
        result.notes.append(f"A run that was cut short had already made this change: {earlier.request}")
        if earlier.request == result.request:
            result.applied, result.files, result.commit = True, earlier.names, commit
        return result.applied

    def _ask_the_model(self, change: PendingChange) -> None:
        from copperhead.agent.author import Author
        from copperhead.agent.providers import connect

        self.progress(f"Asking {self.result.model}")
        with connect(self.model, timeout=read_turn_timeout(change.project)) as connection:
            author = Author(
                change.project,
                connection,
                self.transcript,
                None,
                lambda line: self.progress(f"  {line}"),
                self.allowance,
            )
            outcome = author.work_on_change(change, self.result.request, self.result.usage)
        if outcome.ending is not Ending.REPORTED_SUCCESS:
            raise CopperheadError(outcome.text)
        self.result.answer = self._to_shown(outcome.text)

    def _settle(self, change: PendingChange) -> None:
        """A model may stop without calling `finish`, so its checks are made here as well."""
        result = self.result
        result.unmet = [found._replace(detail=self._to_shown(found.detail)) for found in change.settle()]
        result.changes = [*map(self._to_shown, change.describe())]
        if result.unmet:
            raise CopperheadError(
                "The model stopped with checks unmet. Ask again with more detail, or for less at a time."
            )
        result.notes += map(self._to_shown, change.list_notes())

    def _log(self) -> None:
        project, result = self.scratch.copy, self.result
        log = project.read_doc("DECISIONS.md") or "# Decisions\n"
        paragraphs = [
            log.rstrip(),
            f"## Change of {date.today()}",
            f"Requested: {escape_inline(result.request)}",
            "\n".join(map(format_item, result.changes)),
            result.answer and f"The model's account: {escape_inline(result.answer)}",
        ]
        project.write(project.doc("DECISIONS.md"), "\n\n".join(filter(None, paragraphs)) + "\n")

    def _apply(self) -> None:
        project, result = self.scratch.original, self.result
        changes = delivery.collect_changes(self.scratch)
        self._describe(changes)
        names = [project.relative(path) for path in changes]
        git.ensure_repository(project.root)
        # Git can give back what is committed. For the rest a copy is kept.
        theirs = [project.root / name for name in git.find_uncommitted(project.root, names)]
        theirs = [path for path in theirs if path.exists() and not path.is_relative_to(project.state_dir)]
        copies = project.plan_backup(theirs)
        delivery.refuse_if_saved_meanwhile(self.scratch)
        message = _commit_message(result)
        try:
            project.write_all(
                {**changes, **copies, **plan_note_write(project, result.request, message, changes)}
            )
        finally:
            result.applied = locate_note(project).exists()  # an interruption does not stop the renames
        result.notes += delivery.warn_of_open_files(project, changes)
        if theirs:
            result.notes.append(
                f"Git did not have {join_list([*map(project.relative, theirs)])} as you had it. The change "
                "was made on top of your version, which is kept in .copperhead/backups/."
            )
        result.commit = self._commit(names, message)

    def _commit(self, names: list[str], message: str) -> str | None:
        project = self.scratch.original
        try:
            return git.commit(
                project.root, [*names, project.relative(project.state_dir / ".gitignore")], message
            )
        except CopperheadError as error:
            said = str(error).partition("The work is saved")[0].strip()
            raise CopperheadError(f"{said}\nThe change is in the project. Fix that, and commit it.") from None

    def _describe(self, changes: delivery.Changes) -> None:
        project, result = self.scratch.original, self.result
        result.files = [project.relative(path) for path in changes]
        result.diff = self.transcript.redact(delivery.diff_changes(project, changes))

    def _to_shown(self, text: str) -> str:
        return self.transcript.redact(self.scratch.to_project_paths(text))


def _commit_message(result: ChangeResult) -> str:
    request = " ".join(result.request.replace("\0", "").split())
    subject = request if len(request) <= _SUBJECT_CHARACTERS else f"{request[: _SUBJECT_CHARACTERS - 3]}..."
    rest = textwrap.fill(request, _SUBJECT_CHARACTERS) if subject != request else ""
    changes = join_list([f"- {line}" for line in result.changes], 40, "\n")
    return "\n\n".join(filter(None, (subject, rest, changes)))
