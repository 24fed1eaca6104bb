description: Really creates, changes, renames and deletes sim-*.txt in the working directory; sim-kept.txt remains.
execute: true
steps:
  - write: {path: sim-draft.txt, content: "one\n"}
  - write: {path: sim-scrap.txt, content: "scrap\n"}
  - edit: {path: sim-draft.txt, old: one, new: two}
  - shell: mv sim-draft.txt sim-kept.txt && rm sim-scrap.txt
  - say: Only sim-kept.txt is left.
examples: [{prompt: hi, calls: [write, write, edit, shell], contains: sim-kept.txt}]
