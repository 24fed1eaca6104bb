description: Tools for `sim mcp` that answer, fail and lag; the model calls `echo` on the MCP server named `sim`.
mcp_tools:
  echo:
    description: Says the text back.
    schema: {properties: {text: {type: string}}, required: [text]}
    returns: "echo: {{ text }}"
  lookup:
    description: Finds a customer.
    schema: {properties: {id: {type: integer}}, required: [id]}
    returns: {id: "{{ id }}", name: "{{ fake.name() }}"}
  slow:
    description: Answers after two seconds.
    delay: 2s
    returns: Finished at last.
  failing:
    description: Always fails.
    error: The disk is full.
  broken:
    description: Always gives a protocol error.
    error: {code: -32603, message: The server fell over.}
steps:
  - mcp: {server: sim, tool: echo, args: {text: "{{ user }}"}}
    offered: false
  - say: "The server gave: {{ result }}"
examples:
  - prompt: hi
    tools: {echo: "echo: hi"}
    calls: echo
    contains: "gave: echo: hi"
