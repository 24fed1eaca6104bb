"""(scenario, request) -> answer. No I/O, no wire and no CLI.

It plays a compiled scenario (`script.py`). Jinja and Faker are imported only by a reply that needs them.
"""
