description: Really writes sim-approved.txt, which needs approval, and says whether it got it.
execute: true
rules:
  - {when: {tool_error: true}, say: The change was denied.}
steps:
  - write: {path: sim-approved.txt, content: "approved\n"}
    offered: false
  - say: The change was allowed.
examples: [{prompt: hi, calls: write, contains: allowed}]
