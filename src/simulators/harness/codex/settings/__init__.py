"""Flags, configuration, models and plugins. It imports none of the other packages."""
