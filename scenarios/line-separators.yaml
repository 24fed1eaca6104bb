description: Raw U+2028 and U+2029 inside a JSON string.
say: "One\u2028two\u2029three."
examples: [{prompt: hi, contains: "One\u2028two"}]
