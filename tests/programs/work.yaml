# Anchored, since an adapter quotes the prompt when it asks for a title.
execute: true
rules:
  - when: {user: {regex: ^run it}}
    steps:
      - {say: I will run a command., shell: touch made.txt, escalate: true}
      - say: The command ran.
  - when: {user: {regex: ^do both}}
    steps:
      - {think: Two things., shell: touch made.txt && echo made-42, usage: &usage {input: 700, output: 30, cache_read: 5}}
      - {write: {path: note.txt, content: "hi\n"}, usage: *usage}
      - {say: Both are done., usage: *usage}
  - when: {user: {regex: ^take your time}}
    say: That took a while.
    hold: thinking
say: "Turn {{ turn }} is answered."
