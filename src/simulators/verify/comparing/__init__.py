"""Masks what two runs may differ in, and finds what else they do.

    a run --masking--> stored form --masking--> comparable form --differences--> paths and values

It is the check on the fakes, so it may not import them.
"""
