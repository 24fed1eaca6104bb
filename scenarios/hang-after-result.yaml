description: A CLI prints its result, and then stays alive with stdout open.
include: hello
harness:
  faults:
    - {hang: true, after: exit}
examples: [{prompt: hi, contains: Hello}]
