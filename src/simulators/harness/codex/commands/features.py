"""`codex features`."""

from simulators.harness.codex.commands.subcommand import Context, table
from simulators.harness.codex.settings import features


def _list_features(context: Context) -> None:
    chosen = context.config.table("features")
    rows = [(name, stage, str(bool(chosen.get(name, on))).lower()) for name, (stage, on) in features.FEATURES.items()]
    context.answer(table(sorted(rows)))


def _switch_feature(context: Context) -> None:
    features.demand_known(context.operand)
    on = context.invocation.path[-1] == "enable"
    context.config.save("features", context.operand, on)
    context.answer(f"{'Enabled' if on else 'Disabled'} feature `{context.operand}` in config.toml.")


COMMANDS = {"features list": _list_features, "features enable": _switch_feature, "features disable": _switch_feature}
