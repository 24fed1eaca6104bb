"""The ToolSearch tool, which loads the tools that the model knows only by name."""

from simulators.harness.claude.settings import flags
from simulators.harness.claude.tools import declarations
from simulators.harness.claude.tools.calls import ToolCall


class ToolSearchCall(ToolCall):
    def run(self) -> None:
        query, known = self.args["query"], declarations.deferred(self.context.caller.tool_names)
        if query.startswith("select:"):
            found = [name for name in flags.listed(query.removeprefix("select:")) if name in known]
        else:
            found = [name for name in known if any(word in name.lower() for word in query.lower().split())]
        self.context.caller.deferred = [name for name in self.context.caller.deferred if name not in found]
        references = [{"type": "tool_reference", "tool_name": name} for name in found]
        detail = {"matches": found, "query": query, "total_deferred_tools": len(known)}
        self.succeed(references or "No matching deferred tools found", detail, "\n".join(found))
