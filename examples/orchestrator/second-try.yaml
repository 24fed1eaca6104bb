execute: true
rules:
  - when: {turn: 1}
    steps:
      - write: {path: answer.txt, content: "41"}
      - say: I wrote the answer.
  - when: {turn: 2, user: "The check failed: it is not 42"}
    steps:
      - edit: {path: answer.txt, old: "41", new: "42"}
      - say: I corrected it.
