description: Really writes sim-notes.txt in the working directory, edits it and reads it back.
execute: true
steps:
  - write: {path: sim-notes.txt, content: "status: draft\n"}
  - edit: {path: sim-notes.txt, old: "status: draft", new: "status: final"}
  - read: sim-notes.txt
  - say: "sim-notes.txt now says: {{ result | trim }}"
examples:
  - prompt: Finish the notes.
    tools: {write: "", edit: "", read: "status: final"}
    calls: [write, edit, read]
    contains: "now says: status: final"
