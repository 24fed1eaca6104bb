"""Which hooks run, what they are sent, and what their answers mean.

It may not import the tools or anything above them.
"""
