description: A CLI exits, but its child keeps stdout open for a minute.
include: hello
harness:
  faults:
    - {orphan: 60s, after: exit}
examples: [{prompt: hi, contains: Hello}]
