description: Looks something up, and remembers it.
rules:
  - name: recall
    when: {user: again, text: [first-question, first-result, first-answer]}
    say: All remembered.
  - name: look
    when: {user: {regex: '(?P<which>\w+)-question'}}
    steps:
      - think: I should look.
        shell: cat notes.txt
        returns: first-result
      - say: "{{ which }}-answer"
        usage: {input: 100, output: 20}
