"""Loading the provider's code, which is most of the time that a command with a server takes to start."""

import gc
import os

from simulators import bundles


def load_server(command: str, *modules: str) -> None:
    """Imports make no garbage and last as long as the process, so the collector need never look at them."""
    gc.disable()
    _import_aiohttp()
    bundles.load(command, modules)
    gc.freeze()
    gc.enable()


def _import_aiohttp() -> None:
    """Without the certificates that it would load twice for its client, which is a fifth of our start."""
    usual = os.environ.get("SSL_CERT_FILE")
    os.environ["SSL_CERT_FILE"] = os.devnull
    import aiohttp  # noqa: F401

    if usual is None:
        del os.environ["SSL_CERT_FILE"]
    else:
        os.environ["SSL_CERT_FILE"] = usual
