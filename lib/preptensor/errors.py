"""The errors that users are meant to read."""

from collections.abc import Iterator
from contextlib import contextmanager


class PreptensorError(Exception):
    """A problem that the user can fix. The message is one line and names the cause."""


class UnknownWordError(PreptensorError, LookupError):
    """A word or preposition that the counts or the model lack."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Wraps the import of an optional dependency."""
    try:
        yield
    except ImportError as error:
        raise PreptensorError(f"this needs {error.name}: install preptensor with the extra [{extra}]") from None
