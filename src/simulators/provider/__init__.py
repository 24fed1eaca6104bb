"""The fake provider, on aiohttp: routes, scopes, delivery, side routes and passthrough.

It knows no format and no rule: those are in `wires` and `engine`.
"""
