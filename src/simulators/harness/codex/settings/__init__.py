"""Flags, configuration, models and plugins, and the checks of their shapes. It imports none of the other packages."""
