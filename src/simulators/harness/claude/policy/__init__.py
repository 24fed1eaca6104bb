"""Whether a call may run, by the permission mode and the rules, before anyone is asked.

It may not import hooks, tools or anything above them.
"""
