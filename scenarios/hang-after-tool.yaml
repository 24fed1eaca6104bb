description: A CLI's output stops after a tool's result, and it never exits.
include: tool-once
harness:
  faults:
    - {hang: true, after: tool}
examples: [{prompt: hi, tools: a, calls: a}]
