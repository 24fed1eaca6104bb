"""Whether a call may run: approval modes, rules and grants.

It may not import the hooks, the tools or anything above them.
"""
