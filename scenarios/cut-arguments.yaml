description: The token limit cuts a call's arguments; it still reports calls when the prompt says "hide".
rules:
  - when: {not: {step: 1}}
    say: Done.
  - when: {user: hide}
    quirks: [cut-arguments, length-as-tools]
    call: &note {name: "{{ tools[0] | default('save_note') }}", args: {text: This note never gets to its end.}, offered: false}
quirks: cut-arguments
call: *note
examples: [{prompt: hi, calls: save_note}]
