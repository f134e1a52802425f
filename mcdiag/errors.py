"""What mcdiag raises and warns with."""


class InputError(ValueError):
    """The input cannot be used. The message names the file, the place and the cause."""


class InputWarning(UserWarning):
    """The input was used, but part of it was left out."""
