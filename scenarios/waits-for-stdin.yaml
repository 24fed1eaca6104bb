description: A CLI waits for the end of stdin, although the prompt is an argument.
include: hello
harness:
  faults:
    - wait_for_stdin: true
examples: [{prompt: hi, contains: Hello}]
