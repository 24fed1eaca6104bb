"""`codex app-server`: threads and turns over JSON-RPC, on stdio or on WebSockets. It imports no other front end.

`main.py` listens, `dispatch.py` reads each message, and the modules in `methods/` answer. A turn runs on a thread of
its own (`loaded_thread.py`), and `reporter.py` tells the clients what happens in it, in the shapes of `views/`.
"""
