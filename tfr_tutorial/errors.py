"""Errors that are the input's fault. Each message names the file, the cause and the next step."""


class InputError(ValueError):
    """The call is wrong, or its input cannot be used."""


class DamagedDataError(InputError):
    """Stored data is damaged or incomplete."""
