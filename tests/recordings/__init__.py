"""Runs the cases in fixtures/ and compares what a CLI does with what the real one did.

    case --runner--> result --masking--> stored form --masking--> comparable form

This package is the check on the fakes, so it has a model of its own. It takes from `simulators` only what `sim verify`
uses too: each CLI's setup, the stage, the hook log, the start and end of a process, the masks and the differences.
fixtures/README.md has the case format.
"""
