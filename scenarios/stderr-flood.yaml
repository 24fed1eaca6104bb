description: A CLI writes more than a pipe holds to stderr, before anything goes to stdout.
include: hello
harness:
  faults:
    - {stderr: "warning: this line is here to fill the pipe", repeat: 5000}
examples: [{prompt: hi, contains: Hello}]
