"""Carries calls between the protocol and the toolbox."""

from __future__ import annotations

import base64
from importlib.metadata import version
from itertools import count
from typing import Any

import anyio
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from copperhead.agent import instructions
from copperhead.agent.tools import registry
from copperhead.agent.tools.tool import CHANGE, Answer, Tool, Toolbox, Workspace
from copperhead.errors import CopperheadError
from copperhead.mcp_server import guidance
from copperhead.project.project import Project

_SIGN_OF_LIFE = 5  # seconds; a client may give up on a silent call, and routing takes a while
# Clients may run these without asking their user.
_READ_ONLY = {
    *("read_file", "search", "search_symbols", "symbol_pins", "search_footprints", "list_symbols"),
    *("list_nets", "check_legibility", "score_schematic", "run_erc", "check_drift", "check_design"),
    *("run_drc", "render", "instruction", "status", "check"),
}

_Context = ServerRequestContext[Any]


def serve(project: Project) -> None:
    """Over stdin and stdout, until the client closes them."""

    async def run() -> None:
        server = server_for(project)
        async with stdio_server() as (reading, writing):
            await server.run(reading, writing, server.create_initialization_options())

    anyio.run(run)


def server_for(project: Project) -> Server[Any]:
    session = _Session(project)
    return Server(
        "copperhead",
        version=version("copperhead-eda"),
        instructions=instructions.server_prompt(),
        on_list_tools=session.list_tools,
        on_call_tool=session.call_tool,
        on_list_prompts=session.list_prompts,
        on_get_prompt=session.get_prompt,
    )


class _Session:
    def __init__(self, project: Project) -> None:
        tools = {tool.name: tool for tool in (*registry.TOOLS, *guidance.TOOLS)}
        self._toolbox = Toolbox(Workspace(project, stage=""), tuple(tools.values()))
        # The project's lock keeps other processes out, but not this one's threads.
        self._turn = anyio.Lock()

    async def list_tools(self, context: _Context, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[*map(_described, self._toolbox.tools)])

    async def call_tool(self, context: _Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        answer = await self._call(context, params.name, params.arguments or {})
        content: list[types.ContentBlock] = [types.TextContent(text=answer.text)]
        if answer.picture:
            content.append(
                types.ImageContent(data=base64.b64encode(answer.picture).decode(), mime_type="image/png")
            )
        return types.CallToolResult(content=content, is_error=answer.failed)

    async def list_prompts(self, context: _Context, params: object) -> types.ListPromptsResult:
        about = {topic: f"Work on the {topic} stage of this board." for topic in guidance.TOPICS}
        about[CHANGE] = "Change this board's design."
        return types.ListPromptsResult(
            prompts=[types.Prompt(name=topic, description=text) for topic, text in about.items()]
        )

    async def get_prompt(
        self, context: _Context, params: types.GetPromptRequestParams
    ) -> types.GetPromptResult:
        answer = await self._call(context, "instruction", {"stage": params.name})
        if answer.failed:
            raise MCPError(types.INVALID_PARAMS, answer.text)
        return types.GetPromptResult(
            messages=[types.PromptMessage(role="user", content=types.TextContent(text=answer.text))]
        )

    def _answer(self, name: str, arguments: dict[str, Any]) -> Answer:
        try:
            return self._toolbox.call(name, arguments)
        except CopperheadError as error:  # a missing prerequisite, which the client's user can supply
            return Answer(str(error), failed=True)

    async def _call(self, context: _Context, name: str, arguments: dict[str, Any]) -> Answer:
        """A call that the client cancels still runs to its end, so it leaves no half-made change."""
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(_show_life, context)
            async with self._turn:
                answer = await anyio.to_thread.run_sync(self._answer, name, arguments)
            tasks.cancel_scope.cancel()
        return answer


async def _show_life(context: _Context) -> None:
    for beat in count(1):
        await anyio.sleep(_SIGN_OF_LIFE)
        await context.session.report_progress(beat, message="Working")


def _described(tool: Tool) -> types.Tool:
    hints = types.ToolAnnotations(read_only_hint=tool.name in _READ_ONLY, open_world_hint=False)
    return types.Tool(
        name=tool.name, description=tool.description, input_schema=tool.schema, annotations=hints
    )
