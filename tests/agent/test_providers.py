"""The real provider clients, against a server on loopback."""

import json

import pytest
from support.conversations import converse
from support.model_server import HANG_UP, KEY, PROVIDERS, STALL, CutOff, Refusal, serving
from support.scripted_model import call, write

from copperhead.agent import providers
from copperhead.agent.choice import choose_model
from copperhead.agent.outcome import Ending
from copperhead.errors import SetupError

each_provider = pytest.mark.parametrize("provider", PROVIDERS)


@pytest.fixture
def run(tmp_path, monkeypatch):
    def run(server, provider, **options):
        name = server.select(provider, monkeypatch)
        choice = choose_model(name, configured=None, base_url=None, key_variable=None)
        return converse(tmp_path, choice, **options)

    return run


@each_provider
def test_rate_limits_and_overload_are_ridden_out(run, provider):
    with serving(Refusal(429), Refusal(529, type="overloaded_error"), Refusal(500), "Done.") as server:
        outcome, usage = run(server, provider)
    assert outcome.text == "Done."
    assert (usage.turns, usage.input_tokens, usage.output_tokens) == (1, 100, 10)
    assert (usage.dollars is None) == (provider == "compat")


@each_provider
def test_a_lasting_outage_is_given_up_on(run, provider):
    with serving(*[Refusal(529, "Overloaded")] * 20) as server:
        outcome, _ = run(server, provider)
    assert (outcome.ending, len(server.requests)) == (Ending.INTERRUPTED, 6)
    assert "HTTP 529: Overloaded" in outcome.text


@each_provider
def test_a_wrong_key_fails_at_once_and_is_not_repeated(run, provider):
    refusal = Refusal(401, f"Incorrect API key: {KEY}", "authentication_error")
    with (
        serving(refusal, "Done.") as server,
        pytest.raises(SetupError, match=r"Check the key in \w+_KEY") as error,
    ):
        run(server, provider)
    assert len(server.requests) == 1
    assert KEY in str(server.requests[0].headers)
    assert KEY not in str(error.value)


def test_an_unknown_model_says_to_check_its_id(run):
    with serving(Refusal(404, "no such model")) as server, pytest.raises(SetupError, match="Check its id"):
        run(server, "compat")


@each_provider
def test_cut_off_and_empty_replies_leave_a_history_that_servers_accept(run, provider, tmp_path):
    with serving(CutOff([write("a.md", "half")]), "", "Done.") as server:
        outcome, _ = run(server, provider)
    assert outcome.text == "Done."
    assert not (tmp_path / "a.md").exists()
    body = server.requests[-1].body
    for message in body.get("messages") or body["input"]:
        assert any(message.get(key) for key in ("content", "tool_calls", "call_id"))
        for sent in [message, *(use["function"] for use in message.get("tool_calls", []))]:
            assert sent.get("arguments", "{}") == "{}"


@pytest.mark.parametrize(
    ("name", "path"), [("openai:", "/v1/responses"), ("compat:", "/v1/chat/completions")]
)
def test_a_reasoning_model_gets_its_tools_through_the_api_that_takes_them(tmp_path, monkeypatch, name, path):
    with serving("Done.") as server:
        name += server.select("openai", monkeypatch)
        converse(
            tmp_path, choose_model(name, configured=None, base_url=f"{server.url}/v1", key_variable=None)
        )
    assert [request.path for request in server.requests] == [path]


@pytest.mark.parametrize(
    ("provider", "words"),
    [
        ("compat", "the request exceeds the available context size, try increasing it"),
        ("openai", "This model's maximum context length is 8192 tokens."),
        ("anthropic", "prompt is too long: 210000 tokens > 200000 maximum"),
    ],
)
def test_too_small_a_context_names_the_setting_to_raise(run, provider, words):
    with serving(Refusal(400, words, "invalid_request_error")) as server:
        outcome, _ = run(server, provider)
    assert (outcome.ending, len(server.requests)) == (Ending.HOPELESS, 1)
    assert "--ctx-size" in outcome.text


def test_a_dropped_connection_is_a_passing_fault(run, monkeypatch):
    monkeypatch.setattr(providers, "_RETRIES", 0)
    with serving(HANG_UP) as server:
        outcome, _ = run(server, "compat")
    assert outcome.ending is Ending.INTERRUPTED
    assert "Check that the server is running" in outcome.text


def test_a_server_that_never_answers_names_the_time_limit(run):
    with serving(STALL, STALL) as server:
        outcome, _ = run(server, "compat", timeout=0.2)
    assert outcome.ending is Ending.INTERRUPTED
    assert "`turnTimeoutMs`" in outcome.text


@each_provider
def test_a_picture_reaches_the_model(run, provider):
    with serving([call("show")], "Done.") as server:
        run(server, provider)
    assert "iVBORw0KGgo" in json.dumps(server.requests[1].body)


def test_a_model_that_takes_no_pictures_goes_on_without_them(run):
    with serving(
        [call("show")], Refusal(400, "image input is not supported"), [call("show")], "Done."
    ) as server:
        outcome, _ = run(server, "compat")
    assert outcome.text == "Done."
    assert "iVBORw0KGgo" not in json.dumps(server.requests[-1].body)


def test_the_openai_key_is_not_sent_to_a_compatible_server(tmp_path, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with serving("Done.") as server:
        converse(tmp_path, choose_model("compat:m", configured=None, base_url=server.url, key_variable=None))
    assert KEY not in str(server.requests[0].headers)


def test_a_key_in_a_file_reaches_neither_the_model_nor_the_transcript(run, tmp_path):
    (tmp_path / "notes.md").write_text(f"Mine: {KEY}. An old one: sk-proj-abcdefghijklmnopqrstuvwxyz")
    with serving([call("read_file", path="notes.md")], f"I saw {KEY}") as server:
        run(server, "compat")
    for text in (json.dumps(server.requests[1].body), (tmp_path / "transcript.jsonl").read_text()):
        assert "Mine: [redacted]. An old one: [redacted]" in text
        assert KEY not in text


@each_provider
def test_an_answer_in_the_wrong_format_is_a_fault_of_the_server(run, provider):
    with serving({"status": "ok"}) as server:
        outcome, _ = run(server, provider)
    assert outcome.ending is Ending.INTERRUPTED
    assert "could not answer" in outcome.text
