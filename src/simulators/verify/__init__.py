"""Compares a fake CLI with the real one. `sim verify` and the project's recordings share the masks and the sealing.

    a run --masks--> stored form --comparison--> comparable form, and a diff

The sealing, the stage, the masks and the comparison know nothing of the fakes, because they are the check on them.
"""
