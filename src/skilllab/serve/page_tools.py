"""The teaching operations, as tools of a site's own page."""

from functools import partial

from skilllab.core.errors import ToolError
from skilllab.core.tool import Tool
from skilllab.core.values import Json
from skilllab.runtime.hosting import Asked, Hosted
from skilllab.serve.client import Client
from skilllab.serve.operations import OPERATIONS
from skilllab.serve.toolset import Toolset

TEACHING = (
    *("get_workflow_evidence", "propose_tool_contract", "run_candidate_tests"),
    *("request_tool_publish", "await_action_decision"),
)


def teaching_tools(client: Client) -> list[Hosted]:
    tools = Toolset(client)

    async def handle(name: str, asked: Asked) -> Json:
        reply = await tools.call(name, asked.arguments)
        if "isError" in reply:
            raise ToolError(name, reply["error"]["message"])
        return reply

    def hosted(name: str) -> Hosted:
        operation = OPERATIONS[name]
        tool = Tool(
            name=name,
            description=operation.description,
            input_schema=operation.input_schema,
            annotations={"readOnly": operation.read_only},
        )
        return Hosted(tool, partial(handle, name))

    return list(map(hosted, TEACHING))
