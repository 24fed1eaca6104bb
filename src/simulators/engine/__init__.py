"""(scenario, request) -> answer. No I/O, no wire and no CLI.

It plays a compiled scenario (`script.py`). Jinja, Faker and `regex` are imported only where they are needed.
"""
