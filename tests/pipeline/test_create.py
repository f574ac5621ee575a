import json
import signal
import subprocess
import sys

import pytest
from pydantic_ai.exceptions import ModelContextWindowExceededError, ModelHTTPError
from pydantic_ai.messages import ModelResponse
from pydantic_ai.usage import RequestUsage
from support.indicator import BRIEF, DOCS, conditions, copperhead, git, intent, start
from support.model_server import KEY, STALL, Refusal, serving
from support.scripted_model import ScriptedModel, call, write

from copperhead import SetupError, run_create

SPEC = write("docs/SPEC.md", DOCS["docs/SPEC.md"])
OUTAGE = ModelHTTPError(503, "scripted", "Down for a while")


def specify(folder, *replies, **config):
    model = ScriptedModel(*replies)
    return run_create(start(folder, docs=0, **config), model=model, until="spec-seed"), model


def test_a_retry_after_the_turn_limit_goes_on_with_the_same_conversation(tmp_path):
    notes = [write(f"notes/{number}.md", "x") for number in range(6)]
    result, model = specify(tmp_path, *notes, SPEC, call("finish"), stageMaxTurns={"spec-seed": 5})
    assert result.ok
    assert (len(model.prompts), len(model.requests[-1])) == (1, 15)


def test_retries_are_bounded_and_the_work_is_committed(tmp_path):
    result, model = specify(tmp_path, write("docs/SPEC.md", "# Begun\n"), *[OUTAGE] * 9, maxStageRetries=1)
    assert (result.ok, len(model.requests)) == (False, 3)
    assert "HTTP 503: Down for a while" in result.halted.hint
    assert git(tmp_path, "show", "HEAD:docs/SPEC.md") == "# Begun\n"


def test_a_conversation_that_outgrows_the_context_goes_on_from_the_files(tmp_path):
    full = ModelContextWindowExceededError("scripted", "too long")
    result, model = specify(tmp_path, write("docs/SPEC.md", "# Begun here\n"), full, [SPEC, call("finish")])
    assert result.ok
    assert len(model.requests[-1]) == 1
    assert "# Begun here" in model.prompts[1]


def test_the_limit_on_tokens_spans_the_stages_and_the_next_run_goes_on(tmp_path):
    def costly(*calls):
        return ModelResponse(list(calls), usage=RequestUsage(input_tokens=10, output_tokens=30_000))

    model = ScriptedModel(costly(SPEC, call("finish")), costly(write("docs/SUBSYSTEMS.md", "# Begun\n")))
    result = run_create(start(tmp_path, docs=0, maxRunTokens=9), model=model, max_run_tokens=60_100)
    assert (result.completed, len(model.requests)) == (["spec-seed"], 2)
    assert "limit of 60,100 tokens: 60,020 are used" in result.halted.hint
    assert "--max-run-tokens 60100`" in result.halted.hint
    assert git(tmp_path, "show", "HEAD:docs/SUBSYSTEMS.md") == "# Begun\n"
    assert "limit of 9 tokens: 0 are used" in run_create(tmp_path, model=ScriptedModel()).halted.hint
    assert copperhead(tmp_path, "create", "--max-run-tokens", 0).exit_code == 2


def test_a_failed_run_whose_work_is_done_completes_the_stage(tmp_path):
    result, model = specify(tmp_path, SPEC, maxTurns=1)
    assert (result.ok, len(model.requests)) == (True, 1)


def test_a_model_that_is_stuck_is_not_retried(tmp_path):
    result, model = specify(tmp_path, *[call("finish", summary=str(number)) for number in range(20)])
    assert len(model.requests) == 3
    assert "repeated a failing finish call" in result.halted.hint


def test_a_server_that_drops_the_tools_is_named_as_the_likely_cause(tmp_path):
    result, _ = specify(tmp_path, "Here is the spec: <script>5 V</script>")
    assert result.halted.hint.startswith("The model called no tool")
    assert r"Here is the spec: \<script>" in result.summary.read_text()


def test_a_wrong_key_exits_2_at_once_and_stays_out_of_every_record(tmp_path, monkeypatch):
    with serving(Refusal(401, f"Bad key {KEY}"), "Done.") as server:
        done = copperhead(start(tmp_path, docs=0), "create", "--model", server.select("compat", monkeypatch))
    assert (done.exit_code, len(server.requests)) == (2, 1)
    [summary] = tmp_path.glob(".copperhead/runs/*/summary.md")
    assert "Check the key in LAB_KEY" in summary.read_text()
    assert KEY not in done.output + "".join(path.read_text() for path in summary.parent.iterdir())


def test_a_key_that_a_server_quotes_in_a_fault_is_redacted(tmp_path, monkeypatch):
    with serving(Refusal(400, f"Odd header: Bearer {KEY}")) as server:
        result = run_create(start(tmp_path, docs=0), model=server.select("compat", monkeypatch))
    assert "Bearer [redacted]" in result.halted.hint
    assert KEY not in "".join(path.read_text() for path in result.summary.parent.iterdir())


@pytest.mark.parametrize(("how", "status"), [(signal.SIGKILL, -signal.SIGKILL), (signal.SIGINT, 130)])
def test_a_killed_run_resumes_with_the_work_so_far(tmp_path, monkeypatch, how, status):
    start(tmp_path, docs=0)
    with serving([write("docs/SPEC.md", "# Begun here\n"), write("notes.md", "Kept.")], STALL) as server:
        words = ["create", "--model", server.select("compat", monkeypatch)]
        with subprocess.Popen(
            [sys.executable, "-m", "copperhead", *words], cwd=tmp_path, preexec_fn=_allow_ctrl_c
        ) as run:
            try:
                assert server.stalled.wait(120)
                with pytest.raises(SetupError, match="Another copperhead run"):
                    run_create(tmp_path)
            finally:
                run.send_signal(how)
    assert run.returncode == status
    result, model = specify(tmp_path, [SPEC, call("finish")])
    assert result.ok
    assert "# Begun here" in model.prompts[0]
    assert git(tmp_path, "show", "HEAD:notes.md") == "Kept."


def _allow_ctrl_c():
    """A job that a shell started in the background ignores it."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


def test_a_failing_stage_leaves_the_users_staged_and_unstaged_files_alone(tmp_path):
    git(start(tmp_path, docs=0), "init")
    (tmp_path / "tracked.txt").write_text("one")
    git(tmp_path, "add", ".")
    git(tmp_path, "commit", "-m", "Start")
    for name in ("tracked.txt", "staged.txt", "loose.txt"):
        (tmp_path / name).write_text("two")
    git(tmp_path, "add", "staged.txt")
    before = git(tmp_path, "status", "--porcelain")
    result, _ = specify(tmp_path, write("docs/SPEC.md", "# Begun\n"), "Done.")
    assert not result.ok
    assert git(tmp_path, "status", "--porcelain") == before
    assert git(tmp_path, "show", "HEAD:docs/SPEC.md") == "# Begun\n"


@pytest.mark.parametrize("documents", range(4))
def test_without_a_model_it_halts_with_the_instruction_for_a_person(tmp_path, documents):
    done = copperhead(start(tmp_path, docs=documents), "create")
    assert done.exit_code == 1
    assert f"# Stage {documents + 1} of 8" in done.stdout
    assert "Then resume with `copperhead create" in done.stdout


def test_json_has_the_documented_shape_and_nothing_else_is_on_stdout(tmp_path):
    done = copperhead(start(tmp_path, docs=1), "create", "--json")
    answer = json.loads(done.stdout)
    assert list(answer) == ["ok", "completed", "halted", "summary"]
    assert (answer["ok"], answer["completed"], list(answer["halted"])) == (
        False,
        ["spec-seed"],
        ["stage", "unmet", "hint"],
    )
    assert answer["halted"]["unmet"] == [
        {"condition": "subsystems", "detail": "docs/SUBSYSTEMS.md does not exist."}
    ]
    assert "# Stage 2 of 8" in done.stderr


def test_without_a_model_a_faulty_intent_halts_with_its_faults(tmp_path):
    faulty = intent()
    faulty["nets"][0]["pins"].append("R1.7")
    (start(tmp_path) / "schematic.intent.json").write_text(json.dumps(faulty))
    result = run_create(tmp_path)
    assert conditions(result) == ["symbols"]
    assert "R1 has no pin" in result.halted.hint


def test_without_a_model_no_model_library_is_imported(tmp_path):
    script = (
        "import sys, copperhead\n"
        "assert 'copperhead.pipeline' not in sys.modules\n"
        "assert copperhead.run_create(until='schematic').ok\n"
        "assert not {'pydantic_ai', 'openai', 'anthropic'} & set(sys.modules)\n"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=start(tmp_path, with_intent=True)).returncode == 0
    )


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ([], "copperhead create --brief FILE"),
        (["--brief", "nowhere.md"], "The brief cannot be used"),
        (["--until", "routing"], "Choose one of spec-seed"),
        (["--model", "llama3"], "compat:ID"),
    ],
)
def test_wrong_usage_exits_2_and_leaves_no_trace(tmp_path, words, advice):
    done = copperhead(tmp_path, "create", *words)
    assert (done.exit_code, advice in done.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


def test_missing_kicad_is_found_before_a_model_is_asked(tmp_path, monkeypatch):
    monkeypatch.setenv("COPPERHEAD_KICAD_CLI", str(tmp_path / "no-kicad-cli"))
    with pytest.raises(SetupError, match="COPPERHEAD_KICAD_CLI"):
        run_create(start(tmp_path, docs=0), model=ScriptedModel())


@pytest.mark.parametrize(
    ("text", "advice"), [(" \n", "is empty"), ("x" * 100_001, "over 100,000")], ids=["empty", "huge"]
)
def test_an_unusable_brief_is_refused(tmp_path, text, advice):
    (tmp_path / "brief.md").write_text(text)
    with pytest.raises(SetupError, match=advice):
        run_create(tmp_path)


def test_a_brief_from_elsewhere_is_needed_only_the_first_time(tmp_path):
    (tmp_path / "idea.txt").write_text(BRIEF)
    run_create(tmp_path / "project", brief=tmp_path / "idea.txt")
    (tmp_path / "idea.txt").unlink()
    model = ScriptedModel("No.")
    run_create(tmp_path / "project", model=model)
    assert "A green light" in model.prompts[0]


def test_a_changed_brief_is_reported_until_it_is_named_again(tmp_path):
    def notices(**options):
        return " ".join(run_create(tmp_path, until="spec-seed", **options).notices)

    brief = start(tmp_path) / "brief.md"
    assert not notices()
    brief.write_bytes(b"\xef\xbb\xbf" + BRIEF.replace("\n", "\r\n").encode())
    assert not notices(), "a Windows editor's save is no change"
    brief.write_text(BRIEF + "It has to be red.\n")
    assert "The brief has changed" in notices()
    assert "The brief has changed" in copperhead(tmp_path, "status").stderr
    assert "The brief has changed" in notices(brief=brief)
    assert not notices()
    brief.unlink()
    assert "brief.md is gone" in notices()


def test_a_complete_stage_does_not_hide_a_broken_constraint(tmp_path):
    result = run_create(start(tmp_path, with_intent=True, budgets={"parts.count": 2}), until="schematic")
    assert result.ok
    assert result.notices == ("`copperhead check` will fail: parts.count is 3, and has to be at most 2.",)
    assert result.notices[0] in result.summary.read_text()
