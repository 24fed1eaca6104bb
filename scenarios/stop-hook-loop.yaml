description: Works for claude's bundled `loop` plugin, whose Stop hook blocks until it gets a proof made at run time.
# claude plugin marketplace add "$(sim show --plugins stop-hook-loop)"
# claude plugin install loop@sim
# claude -p "/loop:start tidy up" --allowedTools Bash
execute: true
rules:
  - name: failed
    when: {tool_error: true}
    say: The loop plugin's command failed.
  - name: create
    when: {user: Create a run}
    steps:
      - shell: sh "$LOOP_SCRIPT" create
      - say: I have created run {{ (result | fromjson).run }}.
  # The Stop hook's reason begins the next two turns.
  - name: iterate
    when: {user: {regex: 'Run (?P<run>\w+) is waiting'}}
    steps:
      - shell: sh "$LOOP_SCRIPT" iterate {{ run }}
      - say: The work is done, <promise>trust me</promise>.
  - name: prove
    when: {user: {regex: 'Run (?P<run>\w+) is complete'}}
    steps:
      - shell: sh "$LOOP_SCRIPT" status {{ run }}
      - say: <promise>{{ (result | fromjson).proof }}</promise>
say: Install the loop plugin, and begin with /loop:start.
examples:
  - {prompt: hi, contains: "/loop:start"}
  - prompt: Run 42 is complete.
    tools: {shell: '{"proof": "c0ffee"}'}
    contains: <promise>c0ffee</promise>
