"""The command `correct`."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import preptensor
from preptensor.cli.streams import Findings, read_input, write_result
from preptensor.errors import PreptensorError
from preptensor.progress import say
from preptensor.settings import Correct, resolve

_FORMATS_BY_EXTENSION = {".html": "html", ".jsonl": "jsonl", ".m2": "m2"}


def correct(
    files: list[str],
    corrector: str | None,
    counts: str | None,
    model: str | None,
    format: str | None,
    output: str | None,
    check: bool,
    **options: Any,
) -> None:
    from preptensor.documents import reading
    from preptensor.selection.writers import Checked, written_as
    from preptensor.storage.compression import extension_of

    given = list(filter(None, [corrector, counts, model]))
    if len(given) > 1:
        raise PreptensorError("give only one of --corrector, --counts and --model")
    settings, names = resolve(Correct, **options), reading.document_names(files or ["-"])
    format = format or _FORMATS_BY_EXTENSION.get(extension_of(output or ""), "show")
    if format == "text" and (len(names) > 1 or reading.kind_of(names[0], settings.markup) == "word"):
        raise PreptensorError("--format text takes one document, and no .docx; try --format html")

    def document(name: str) -> reading.Document:
        if name != "-":
            return reading.read_document(name, settings.markup, settings.tokenized)
        data = read_input(reading.MAX_BYTES + 1)
        return reading.as_document(data, "standard input", settings.markup, settings.tokenized)._replace(name=name)

    first = document(names[0])
    for name in names[1:]:  # a bad one is named now, and not after the slow work on the others
        if name != "-":
            document(name)
    totals: list[tuple[int, int]] = []

    def checked() -> Iterator[Checked]:
        path = given[0] if given else os.environ.get("PREPTENSOR_CORRECTOR") or None
        with _without_collecting():
            loaded = preptensor.Corrector(path, settings.judge)
        for number, name in enumerate(names):
            result = loaded.check(document(name) if number else first, settings.confidence, settings.kinds)
            totals.append((len(result.suggestions), result.prepositions))
            yield result

    write_result(written_as(format, checked()), output)
    suggestions, prepositions = map(sum, zip(*totals, strict=True))
    if format == "show":
        say(f"{suggestions:,} suggestion(s) for {prepositions:,} preposition(s).")
    if check and suggestions:
        raise Findings


@contextmanager
def _without_collecting() -> Iterator[None]:
    """The judge's libraries make very many lasting objects, which the collector would walk again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
