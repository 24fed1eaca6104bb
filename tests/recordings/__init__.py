"""Runs the cases in fixtures/ and compares what a CLI does with what the real one did.

    case --runner--> result --masking--> stored form --comparison--> comparable form

Nothing here imports `simulators`, because this package is the check on it. fixtures/README.md has the case format.
"""
