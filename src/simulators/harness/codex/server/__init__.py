"""`codex app-server`: threads and turns over JSON-RPC, on stdio or on WebSockets.

`main.py` listens, `dispatch.py` reads each message, and the modules in `methods/` answer. A turn runs on a thread of
its own (`turns.py`), and `reporter.py` tells the clients what happens in it.
"""
