description: A chat server whose arguments are an object, and whose chunks each have a new id.
include: tool-once
quirks: [object-arguments, changing-chunk-id]
examples: [{prompt: hi, tools: a, calls: a}]
