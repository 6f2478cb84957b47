"""The error that users are meant to read."""


class PreptensorError(Exception):
    """A problem that the user can fix. The message is one line and names the cause."""


class UnknownWordError(PreptensorError, LookupError):
    """A word or preposition that the counts or the model lack."""
