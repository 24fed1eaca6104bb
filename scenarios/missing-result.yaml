description: A CLI's stream of events has no closing one.
include: hello
harness:
  faults:
    - drop: [result, turn.completed]
examples: [{prompt: hi, contains: Hello}]
