description: A CLI prints a plain line ahead of its payload.
include: hello
harness:
  faults:
    - stdout: Loaded cached credentials.
examples: [{prompt: hi, contains: Hello}]
