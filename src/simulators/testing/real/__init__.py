"""`pytest --sim-real`: the tests of `sim_harness` on the real CLIs. What only a fake can play or tell is a skip.

pytest imports `plugin` in every suite that has the package installed, so that and this file import nothing of ours.
"""
