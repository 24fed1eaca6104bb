"""Compares a fake CLI with the real one. The project's recordings share `running` and `comparing` with `sim verify`.

`verifier` starts a sealed `trial` for each CLI and prompt, which runs both sides and gives an `outcome` to `report`.
"""
