description: Azure's chat chunks with no choices and an empty id, and a last choice with no delta.
quirks: filter-chunks
say: The filter let this through.
examples: [{prompt: hi, contains: let this through}]
