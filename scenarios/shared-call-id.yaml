description: Parallel calls that share one id.
include: parallel-tools
quirks: shared-call-id
examples: [{prompt: hi, tools: [a, b], calls: [a, b]}]
