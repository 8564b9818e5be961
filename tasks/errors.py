"""Why work could not be run. None of these is a verdict on a submission."""


class CannotRunError(Exception):
    """A fault of the set-up, with a message for whoever ran the command."""


class FullError(CannotRunError):
    """No more work can be accepted for now."""
