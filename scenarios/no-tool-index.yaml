description: Parallel chat calls whose deltas have no index.
include: parallel-tools
quirks: no-tool-index
examples: [{prompt: hi, tools: [a, b], calls: [a, b]}]
