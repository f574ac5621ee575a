"""A model that plays prepared replies, and keeps what it was sent."""

from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart, ToolReturnPart, UserPromptPart
from pydantic_ai.models.function import FunctionModel


def call(tool, **arguments):
    return ToolCallPart(tool, arguments)


def write(path, content):
    return call("write_file", path=path, content=content)


def cut_off(*parts):
    return ModelResponse(list(parts), finish_reason="length")


class ScriptedModel(FunctionModel):
    """A reply is a text, a call, a list of calls, a whole response, or an exception to raise."""

    def __init__(self, *replies):
        super().__init__(self._reply, model_name="scripted")
        self.unplayed = list(replies)
        self.requests = []
        self.offered = []

    def _reply(self, messages, info):
        self.requests.append(list(messages))
        self.offered.append([tool.name for tool in info.function_tools])
        assert self.unplayed, f"The model was asked once too often, with {messages[-1]}"
        reply = self.unplayed.pop(0)
        if isinstance(reply, BaseException):
            raise reply
        if isinstance(reply, ModelResponse):
            return reply
        parts = reply if isinstance(reply, list) else [reply]
        return ModelResponse([TextPart(part) if isinstance(part, str) else part for part in parts])

    @property
    def prompts(self):
        """The opening of each conversation, and each later nudge."""
        return [part.content for part in self._received(UserPromptPart)]

    def answers(self, tool=None):
        """What the tools answered, in order."""
        return [part for part in self._received(ToolReturnPart) if tool in (None, part.tool_name)]

    def _received(self, kind):
        parts = {id(part): part for messages in self.requests for part in messages[-1].parts}
        return [part for part in parts.values() if isinstance(part, kind)]
