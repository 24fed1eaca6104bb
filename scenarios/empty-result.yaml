description: claude's result is empty, although text was streamed.
include: hello
harness:
  faults:
    - rewrite: {result: {result: ""}}
examples: [{prompt: hi, contains: Hello}]
