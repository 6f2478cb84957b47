"""The commands that ask a corpus about a word. They import neither pandas nor Numba, so that they answer at once."""

from typing import TYPE_CHECKING, Any

import preptensor
from preptensor.cli.actions import given_or_usual
from preptensor.cli.streams import write_result
from preptensor.progress import say

if TYPE_CHECKING:
    from preptensor.questions.answer import Answer


_BY_EXTENSION = {".csv": "csv", ".json": "json", ".html": "html", ".htm": "html"}
_READABLE_ROWS = 12


def _index(counts: str | None, exact: bool) -> Any:
    return preptensor.Counts(given_or_usual(counts, "counts", "counts")).phrase_index.view(exact)


def _format(given: str | None, output: str | None) -> str:
    from preptensor.storage.compression import extension_of

    extension = extension_of(output or "")
    if not given and extension in (".tsv", ".xls", ".xlsx"):
        raise preptensor.PreptensorError(f"cannot write {extension}; for a spreadsheet, end the name with .csv")
    return given or _BY_EXTENSION.get(extension, "table")


def _write(answer: "Answer", form: str, output: str | None) -> None:
    from preptensor.questions.writers import WRITERS

    if form not in WRITERS:
        raise preptensor.PreptensorError("only a profile can be a page; give --format table, csv or json")
    # Without the mark, a spreadsheet would not read a file as UTF-8.
    write_result([WRITERS[form](answer).encode("utf-8-sig" if output and form == "csv" else "utf-8")], output)
    for note in [answer.title] * (form == "csv") + answer.notes:
        say(note)


def profile(
    words: list[str],
    counts: str | None,
    model: str | None,
    exact: bool,
    top: int | None,
    format: str | None,
    output: str | None,
) -> None:
    from preptensor.questions.page import as_page
    from preptensor.questions.profile import profile

    index, form = _index(counts, exact), _format(format, output)
    top = _READABLE_ROWS if top is None and form in ("table", "html") else top
    answer = profile(index, words, preptensor.Model(model) if model else None, top)
    if form == "html":
        write_result([as_page(answer, index).encode()], output)
    else:
        _write(answer, form, output)


def concordance(
    words: list[str], counts: str | None, exact: bool, top: int, format: str | None, output: str | None, **options: Any
) -> None:
    from preptensor.questions.concordance import concordance

    _write(concordance(_index(counts, exact), words, n=top, **options), _format(format, output), output)


def contrast(
    words: list[str],
    counts: str | None,
    against: str | None,
    exact: bool,
    top: int | None,
    format: str | None,
    output: str | None,
) -> None:
    from preptensor.questions.contrast import contrast

    other = _index(against, exact) if against else None
    _write(contrast(_index(counts, exact), words, other, top), _format(format, output), output)
