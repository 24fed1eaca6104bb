description: A CLI exits with 0, and has printed nothing.
include: hello
harness:
  faults:
    - exit: 0
examples: [{prompt: hi, contains: Hello}]
