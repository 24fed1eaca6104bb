"""Why a sweep cannot be made."""


class SweepError(ValueError):
    """An option is wrong, or the code's runs with no fault give nothing to compare with."""
