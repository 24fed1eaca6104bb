description: Parallel chat calls that are all at index 0.
include: parallel-tools
quirks: tool-index-zero
examples: [{prompt: hi, tools: [a, b], calls: [a, b]}]
