description: Parallel calls with empty ids.
include: parallel-tools
quirks: empty-call-id
examples: [{prompt: hi, tools: [a, b], calls: [a, b]}]
