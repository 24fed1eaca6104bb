"""Where every fake CLI starts. It imports next to nothing itself, so that the rest can come from a bundle."""

import os
from collections.abc import Mapping
from typing import NoReturn

from simulators import bundles
from simulators.harness import NAMES

_TO_PLAY_A_SCENARIO = ("scenario", "harness.model.scripted")
_TO_CALL_A_PROVIDER = ("journal", "harness.model.remote")


def launch(cli: str, baked: Mapping[str, str] | None = None) -> NoReturn:
    """`baked` holds a shim's variables, for an environment that has been emptied of them."""
    env = dict(os.environ)
    if baked and not env.get("SIM_SCENARIO") and env.get("SIM_SCOPE", "") != baked.get("SIM_SCOPE"):
        env |= baked
    if cli in NAMES:
        _load_a_plain_run(cli, is_served=bool(env.get("SIM_SCOPE")) and not env.get("SIM_SCENARIO"))
    from simulators.harness import lifetime

    # Nothing is buffered, and an orderly shutdown of the interpreter would take a tenth of the run.
    os._exit(lifetime.run(cli, env))


def _load_a_plain_run(cli: str, is_served: bool) -> None:
    """Whatever else this run needs is imported in the usual way."""
    modules = ["harness.lifetime", f"harness.{cli}.main", f"harness.{cli}.frontends.one_shot"]
    modules += _TO_CALL_A_PROVIDER if is_served else _TO_PLAY_A_SCENARIO
    bundles.load(f"{cli}-served" if is_served else cli, modules)
