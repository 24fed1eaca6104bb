description: A CLI does nothing for its first three seconds.
include: hello
harness:
  faults:
    - delay: 3s
examples: [{prompt: hi, contains: Hello}]
