"""Requests to a model, and its provider's faults in words that give the next step.

Importing this module takes about a second, so only a run that needs a model does.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial

from anyio.from_thread import BlockingPortal, start_blocking_portal
from pydantic_ai import exceptions as faults
from pydantic_ai.direct import model_request
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition

from copperhead.agent.choice import ModelChoice
from copperhead.errors import SetupError

# Room for the whole intent of a 150-part design, and under the size at which Anthropic insists on streaming.
_ANTHROPIC_REPLY_TOKENS = 20_000
# The SDKs back off and honour Retry-After; five retries ride out about 15 s of a 429 or a 529.
_RETRIES = 5
_QUOTED_CHARACTERS = 400
# llama.cpp's and others' wordings, which pydantic-ai does not class as a context fault.
_CONTEXT_FAULT = re.compile(r"context[ _](size|length|window)|n_ctx|num_ctx", re.IGNORECASE)

RAISE_CONTEXT = (
    "Raise the server's context to 32768 tokens or more (llama.cpp: --ctx-size; Ollama: "
    "OLLAMA_CONTEXT_LENGTH), or choose a model with a larger one."
)


class Fault(Enum):
    PASSING = auto()  # the same request may succeed later
    CONTEXT = auto()  # a shorter conversation may succeed
    REJECTED = auto()  # the server will not take this request


class ProviderError(Exception):
    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


@dataclass(frozen=True)
class Connection:
    name: str
    model: Model
    settings: ModelSettings
    key_variable: str | None
    portal: BlockingPortal

    def ask(self, messages: Sequence[ModelMessage], tools: list[ToolDefinition]) -> ModelResponse:
        """Raises `SetupError` for a wrong key or model name, and `ProviderError` for any other fault."""
        request = partial(
            model_request,
            self.model,
            messages,
            model_settings=self.settings,
            model_request_parameters=ModelRequestParameters(function_tools=tools),
        )
        try:
            return self.portal.call(request)
        except (faults.ModelAPIError, faults.UnexpectedModelBehavior) as error:
            raise self._explained(error) from None
        except (TypeError, AttributeError) as error:
            # The SDKs do not validate a reply, so one of the wrong shape fails wherever it is first read.
            fault = f"{self.name} could not answer: its reply is not of the API's form ({error})."
            raise ProviderError(Fault.PASSING, f"{fault} Check the server's address.") from None

    def _explained(self, error: faults.AgentRunError) -> Exception:
        said = _quoted(error)
        if isinstance(error, faults.ModelAuthenticationError):
            step = (
                f"Check the key in {self.key_variable}, and that it may use this model."
                if self.key_variable
                else "Name the variable that holds its key in COPPERHEAD_API_KEY_ENV."
            )
            status = f" (HTTP {error.status_code})" if isinstance(error, faults.ModelHTTPError) else ""
            return SetupError(f"The server of {self.name} refused the API key{status}. {step}")
        if isinstance(error, faults.ModelQuotaExceededError):
            return SetupError(f"The account for {self.name} is out of credit ({said}). Top it up.")
        if isinstance(error, faults.ModelNotFoundError):
            return SetupError(f"{self.name} was not found ({said}). Check its id and the server's address.")
        if isinstance(error, faults.ModelContextWindowExceededError) or _CONTEXT_FAULT.search(said):
            return ProviderError(
                Fault.CONTEXT, f"The context of {self.name} is too small ({said}). {RAISE_CONTEXT}"
            )
        if isinstance(error, faults.ModelRequestRejectedError):
            step = "It has to be a model that can call tools (llama.cpp needs --jinja for that)."
            return ProviderError(Fault.REJECTED, f"{self.name} rejected the request ({said}). {step}")
        if isinstance(error, faults.ModelRequestTimeout | faults.ModelTimeoutError):
            step = "If it is only slow, raise `turnTimeoutMs` in .copperhead/config.json."
            return ProviderError(Fault.PASSING, f"{self.name} did not answer in time. {step}")
        if isinstance(error, faults.ModelConnectionError):
            step = "Check that the server is running and that its address is right."
            return ProviderError(Fault.PASSING, f"The connection to {self.name} failed ({said}). {step}")
        return ProviderError(Fault.PASSING, f"{self.name} could not answer ({said}). Try again in a while.")


@contextmanager
def connect(model: ModelChoice | Model, *, timeout: float) -> Iterator[Connection]:
    """Requests run on an event loop in a thread of their own, so the caller may be inside another loop."""
    os.environ.setdefault("PYDANTIC_AI_NO_VERSION_CHECK", "1")
    os.environ.setdefault("PYDANTIC_AI_NO_BANNER", "1")
    settings = ModelSettings(timeout=timeout, request_timeout=timeout, max_retries=_RETRIES)
    if isinstance(model, ModelChoice):
        name, key_variable, client = str(model), model.key_variable, _client(model)
        if model.provider == "anthropic":
            settings.update({"max_tokens": _ANTHROPIC_REPLY_TOKENS, "cache": True})
    else:
        name, key_variable, client = model.model_name, None, model
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(client):
        yield Connection(name, client, settings, key_variable, portal)


def _client(choice: ModelChoice) -> Model:
    # Without a key of ours the SDK would send OPENAI_API_KEY to whichever server is named.
    key = choice.key() or "no-key"
    if choice.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(choice.model_id, provider=AnthropicProvider(api_key=key))

    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.profiles.openai import OpenAIModelProfile
    from pydantic_ai.providers.openai import OpenAIProvider

    provider = OpenAIProvider(base_url=choice.base_url, api_key=key)
    if choice.provider == "compat":
        # The provider would otherwise apply the limits of OpenAI's own server to a model of the same name.
        profile = OpenAIModelProfile(openai_chat_function_tools_require_reasoning_off=False)
        return OpenAIChatModel(choice.model_id, provider=provider, profile=profile)
    # OpenAI's newer models take tools only through the Responses API, which a gateway may not have.
    chat = OpenAIChatModel(choice.model_id, provider=provider)
    if os.environ.get("OPENAI_BASE_URL") and not chat.profile.get(
        "openai_chat_function_tools_require_reasoning_off"
    ):
        return chat
    return OpenAIResponsesModel(choice.model_id, provider=provider)


def _quoted(error: faults.AgentRunError) -> str:
    """The server's own words, on one line."""
    words: object = error.message
    if isinstance(error, faults.ModelHTTPError):
        words = error.body or "no details"
        for key in ("error", "message"):
            if isinstance(words, dict):
                words = words.get(key, words)
        words = f"HTTP {error.status_code}: {words}"
    text = " ".join(str(words).split())
    # Cut between words: part of a key would get past the redaction.
    return text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS].rpartition(" ")[0] + " ..."
