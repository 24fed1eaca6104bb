name: Agent tests
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with: {python-version: "3.13"}
      # In your own project, name this repository's git URL in place of the dot.
      - run: pip install ".[pytest]"
      - run: pytest examples/guard_hook examples/orchestrator
      - run: examples/ci/smoke.sh journal.jsonl
      - uses: actions/upload-artifact@v4
        with: {name: journal, path: journal.jsonl}
