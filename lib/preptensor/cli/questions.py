"""The commands that ask a corpus about a word. They import neither pandas nor Numba, so that they answer at once."""

from typing import TYPE_CHECKING, Any

import preptensor
from preptensor.cli.actions import given_or_usual, write_result
from preptensor.progress import say

if TYPE_CHECKING:
    from preptensor.questions.answer import Answer


def _index(counts: str | None) -> Any:
    return preptensor.Counts(given_or_usual(counts, "counts", "counts")).phrase_index


def _format(given: str | None, output: str | None) -> str:
    from preptensor.storage.compression import extension_of

    by_name = {".csv": "csv", ".json": "json", ".html": "html", ".htm": "html"}
    return given or by_name.get(extension_of(output or ""), "table")


def _write(answer: "Answer", form: str, output: str | None) -> None:
    from preptensor.questions.writers import WRITERS

    if form not in WRITERS:
        raise preptensor.PreptensorError("only a profile can be a page; give --format table, csv or json")
    # Without the mark, a spreadsheet would not read a file as UTF-8.
    write_result(WRITERS[form](answer).encode("utf-8-sig" if output and form == "csv" else "utf-8"), output)
    for note in [answer.title] * (form == "csv") + answer.notes:
        say(note)


def profile(
    word: str,
    preposition: str | None,
    counts: str | None,
    model: str | None,
    exact: bool,
    top: int | None,
    format: str | None,
    output: str | None,
) -> None:
    from preptensor.questions.page import as_page
    from preptensor.questions.profile import profile

    if preposition is None and len(word.split()) == 2:
        word, preposition = word.split()
    index, form = _index(counts), _format(format, output)
    top = top if top is not None or form in ("csv", "json") else 12
    answer = profile(index, word, preposition, preptensor.Model(model) if model else None, exact, top)
    if form == "html":
        write_result(as_page(answer, index).encode(), output)
    else:
        _write(answer, form, output)


def concordance(
    phrase: list[str], counts: str | None, top: int, format: str | None, output: str | None, **options: Any
) -> None:
    from preptensor.questions.concordance import concordance

    if len(words := " ".join(phrase).split()) != 2:
        raise preptensor.PreptensorError('give a word and a preposition, such as "depend on" or "in december"')
    _write(concordance(_index(counts), words[0], words[1], n=top or None, **options), _format(format, output), output)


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

    other = _index(against) if against else None
    _write(contrast(_index(counts), words, other, exact, top), _format(format, output), output)
