"""What users' tests hold: `Provider`, `Harness`, and the pytest plugin that wraps them.

pytest imports the plugin in every suite that has the package installed, so this file imports nothing.
"""
