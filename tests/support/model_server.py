"""A loopback server that answers the real Anthropic and OpenAI clients with prepared replies."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = "loopback-0123456789-secret"
PROVIDERS = ("anthropic", "openai", "openai-gateway", "compat")


@dataclass
class Refusal:
    status: int
    message: str = "No."
    type: str = "api_error"


@dataclass
class CutOff:
    calls: list


HANG_UP = object()
STALL = object()
CUT_SHORT = object()  # the connection ends in the middle of a body


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


class ModelServer(ThreadingHTTPServer):
    """A reply is a text, a list of `scripted_model.call`s, a whole body, or one of the faults above."""

    def __init__(self, replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.unplayed = list(replies)
        self.requests = []
        self.stalled = threading.Event()
        self.closing = threading.Event()
        self.url = f"http://127.0.0.1:{self.server_port}"

    def select(self, provider, monkeypatch):
        """Sets the variables that a user would, and returns the name for --model."""
        name, variables = {
            "anthropic": ("claude-sonnet-5-5", {"ANTHROPIC_BASE_URL": self.url, "ANTHROPIC_API_KEY": KEY}),
            "openai": ("gpt-6.1-sol", {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": KEY}),
            "openai-gateway": ("gpt-4.1", {"OPENAI_BASE_URL": f"{self.url}/v1", "OPENAI_API_KEY": KEY}),
            "compat": (
                "compat:local-coder:7b",
                {
                    "COPPERHEAD_BASE_URL": f"{self.url}/v1",
                    "COPPERHEAD_API_KEY_ENV": "LAB_KEY",
                    "LAB_KEY": KEY,
                },
            ),
        }[provider]
        for variable, value in variables.items():
            monkeypatch.setenv(variable, value)
        return name


@contextmanager
def serving(*replies):
    with ModelServer(replies) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["content-length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.server.requests.append(Request(self.path, headers, body))
        reply = self.server.unplayed.pop(0) if self.server.unplayed else Refusal(400, "The script has ended.")
        if reply is STALL:
            self.server.stalled.set()
            self.server.closing.wait()
        elif reply is CUT_SHORT:
            self._send(200, {"id": "reply"}, lacking=5)
        elif isinstance(reply, Refusal):
            self._send(
                reply.status, {"type": "error", "error": {"type": reply.type, "message": reply.message}}
            )
        elif isinstance(reply, dict):
            self._send(200, reply)
        elif reply is not HANG_UP:
            dialect = _DIALECTS[self.path.partition("?")[0]]
            text = reply if isinstance(reply, str) else ""
            calls = reply.calls if isinstance(reply, CutOff) else [] if text == reply else reply
            self._send(
                200,
                {"id": "reply", "model": body["model"], **dialect(text, calls, isinstance(reply, CutOff))},
            )

    def _send(self, status, body, lacking=0):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.send_header("content-length", str(len(data)))
        self.send_header("retry-after-ms", "1")
        self.end_headers()
        self.wfile.write(data[: len(data) - lacking])

    def log_message(self, *arguments):
        pass


def _anthropic(text, calls, cut_off):
    uses = [{"type": "tool_use", "id": c.tool_call_id, "name": c.tool_name, "input": c.args} for c in calls]
    return {
        "type": "message",
        "role": "assistant",
        "content": [{"type": "text", "text": text}] if text else uses,
        "stop_reason": "max_tokens" if cut_off else "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": 100, "output_tokens": 10},
    }


def _chat(text, calls, cut_off):
    uses = [
        {
            "id": c.tool_call_id,
            "type": "function",
            "function": {"name": c.tool_name, "arguments": json.dumps(c.args)},
        }
        for c in calls
    ]
    if cut_off:
        uses[-1]["function"]["arguments"] = uses[-1]["function"]["arguments"][:-3]
    message = {"role": "assistant", "content": text or None, "tool_calls": uses or None}
    reason = "length" if cut_off else "tool_calls" if calls else "stop"
    return {
        "object": "chat.completion",
        "created": 1,
        "choices": [{"index": 0, "message": message, "finish_reason": reason}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110},
    }


def _responses(text, calls, cut_off):
    uses = _chat(text, calls, cut_off)["choices"][0]["message"]["tool_calls"] or []
    output = [{"type": "function_call", "call_id": use["id"], **use["function"]} for use in uses]
    if text:
        content = [{"type": "output_text", "text": text, "annotations": []}]
        output = [{"type": "message", "id": "msg_1", "role": "assistant", "content": content}]
    return {
        "object": "response",
        "created_at": 1,
        "status": "incomplete" if cut_off else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if cut_off else None,
        "output": output,
        "usage": {"input_tokens": 100, "output_tokens": 10, "total_tokens": 110},
    }


_DIALECTS = {"/v1/messages": _anthropic, "/v1/chat/completions": _chat, "/v1/responses": _responses}
