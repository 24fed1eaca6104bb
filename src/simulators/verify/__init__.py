"""Compares a fake CLI with the real one. `sim verify` and the project's recordings share the masks and the sealing.

    a run --masking--> stored form --masking--> comparable form --differences--> paths and values

The sealing, the stage, the masks and the differences know nothing of the fakes, because they are the check on them.
"""
