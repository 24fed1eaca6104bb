description: Timed lines on stdout and stderr under any program's name; a start for a CLI that has no fake.
include: hello
harness:
  raw:
    - stdout: {type: start}
    - {delay: 50ms, stdout: {type: text, text: Hello from the simulator.}}
    - stderr: "warning: a newer version is available"
    - {delay: 50ms, stdout: {type: end}}
examples: [{prompt: hi, contains: Hello}]
