description: A CLI is killed after the model's first reply, as when memory runs out.
include: hello
harness:
  faults:
    - {crash: SIGKILL, after: reply}
examples: [{prompt: hi, contains: Hello}]
