"""The StructuredOutput tool, which takes the answer that `--json-schema` asks for."""

from simulators.harness.claude.tools.calls import ToolCall


class OutputCall(ToolCall):
    def run(self) -> None:
        from simulators.harness.claude.tools import schemas

        if problems := schemas.mismatches(self.context.declarations.output_schema or {}, self.args):
            self.fail(f"Output does not match required schema: {', '.join(problems)}")
        else:
            self.pretend("Structured output provided successfully")
