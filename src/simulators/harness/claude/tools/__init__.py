"""The tools: what is offered, a call's way through hooks and approval, and each tool's effect.

It may not import the conversation or a front end. A call reaches its conversation through `context.Caller`.
"""
