description: A call whose arguments are "" and not "{}"; with no delta at all when the prompt says "no delta".
rules:
  - when: {not: {step: 1}}
    say: Done.
  - when: {user: no delta}
    quirks: no-argument-deltas
    call: {name: "{{ tools[0] | default('get_time') }}", offered: false}
quirks: empty-arguments
call: {name: "{{ tools[0] | default('get_time') }}", offered: false}
examples: [{prompt: hi, calls: get_time, contains: Done.}]
