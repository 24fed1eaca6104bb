description: The cases of the conformance kit, for an adapter's suite in any language.
provider:
  api_key: sim-conformance-key
execute: true
rules:
  - name: word
    when: {user: {regex: 'Reply with only this word: (?P<word>\w+)\s*$'}}
    say: "{{ word }}"
  - name: count
    when: {user: Count to five.}
    say: one two three four five
  - name: remember
    when: {user: {regex: 'Remember this word: \w+\s*$'}}
    say: Noted.
  - name: recall
    when: {user: "What have I asked you to remember?"}
    say: "{{ text | findall('Remember this word: (\\\\w+)') | join(' ') or 'nothing' }}"
  - name: busy
    when: {user: Work until you are released.}
    say: Working and released.
    hold: busy
  - name: write
    when: {user: {regex: 'Write HELLO to (?P<path>[^\n]+)'}, step: 1}
    write: {path: "{{ path }}", content: "HELLO\n"}
  - name: refused
    when: {user: Write HELLO to, tool_error: true}
    say: refused
  - name: written
    when: {user: Write HELLO to}
    say: written
  - name: tool-failed
    when: {user: Read a file that is not there., tool_error: true}
    say: The tool failed.
  - name: failing-tool
    when: {user: Read a file that is not there.}
    steps:
      - read: no-such-file
      - say: Nobody told me that the tool failed.
  - name: structured
    when: {user: Describe a city.}
    json: {city: Oslo, population: 717710}
  - name: usage
    when: {user: Use some tokens.}
    say: Used.
    usage: {input: 1234, output: 56}
  - name: before-commit
    when: {user: Fail before you answer.}
    fail: {status: 400, message: This request was scripted to fail.}
  - name: after-commit
    when: {user: Fail while you answer.}
    say: The first half of an answer
    fail: {status: 400, message: This stream was scripted to fail.}
examples:
  - {prompt: "Reply with only this word: OK", contains: OK}
  - {prompt: Count to five., contains: one two three four five}
  - {prompt: "What have I asked you to remember?", contains: nothing}
  - {prompt: Write HELLO to note.txt, calls: write, contains: written}
  - {prompt: Describe a city., contains: Oslo}
  - {prompt: Fail before you answer., fails: 400}
  - {prompt: Fail while you answer., fails: 400}
