description: A CLI prints one line of JSON that is larger than 10 MB.
include: hello
harness:
  faults:
    - {oversized_line: 11MB, after: reply}
examples: [{prompt: hi, contains: Hello}]
