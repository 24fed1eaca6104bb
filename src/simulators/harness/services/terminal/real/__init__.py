"""The real screen: a CLI's own layout and keys, for programs that drive it through tmux or a pseudo-terminal.

A CLI subclasses `look.Look`, and makes its lines with `lines`. The other modules are the screen's own.
"""
