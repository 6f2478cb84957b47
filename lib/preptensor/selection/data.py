"""Texts with corrections: inline as (written*/correct), or in M2. A system is given the written text alone."""

import re
from typing import NamedTuple

from preptensor.errors import PreptensorError
from preptensor.selection.text import Text
from preptensor.storage.files import read_lines
from preptensor.storage.paths import PathLike
from preptensor.text.prepositions import SELECTION
from preptensor.text.words import normalize

_EDIT = re.compile(r"\(([^()]*?)\*/([^()]*)\)")
Line = list[tuple[str, str | None]]  # stretches of written text, each with its correction if it has one


class Annotated(NamedTuple):
    text: Text
    gold: list[str]  # the right preposition at each of text.places
    other_edits: int  # of these prepositions, into something that is not one of them; they count as right as written


def read_annotated(path: PathLike, prepositions: tuple[str, ...] = SELECTION) -> Annotated:
    """An error is one of `prepositions` replaced by another. Any other edit stays as it was written."""
    lines = read_lines(path)
    first = next((line for line in lines if line.strip()), "")
    is_m2 = str(path).lower().endswith(".m2") or (first[:2] == "S " and any("|||" in line for line in lines))
    parsed = _m2_lines(lines, path) if is_m2 else [_inline(line, path, n) for n, line in enumerate(lines, 1)]

    written, corrections = bytearray(), {}
    for line in parsed:
        for stretch, correction in line:
            if correction is not None and normalize(stretch.strip()) in prepositions:
                corrections[len(written) + len(stretch.encode()) - len(stretch.lstrip().encode())] = correction
            written += stretch.encode()
        written += b"\n"
    text = Text(bytes(written), prepositions, keep_lines=is_m2)
    if not len(text.places):
        raise PreptensorError(f"{path} holds none of the prepositions")
    wanted = [normalize(corrections.get(start, "").strip()) for start in text.spans[text.places, 0].tolist()]
    gold = [new if new in prepositions else old for new, old in zip(wanted, text.written, strict=True)]
    return Annotated(text, gold, len(corrections) - sum(new in prepositions for new in wanted))


def _inline(line: str, path: PathLike, number: int) -> Line:
    pieces = [*_EDIT.split(line), "", ""]
    stretches: Line = []
    for between, written, correct in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        if "*/" in between + correct:
            raise PreptensorError(f"{path}, line {number}: an edit must look like (written*/correct)")
        stretches += [(between, None), (written, correct)]
    return stretches


def _m2_lines(lines: list[str], path: PathLike) -> list[Line]:
    """Each sentence stays on its line of the file. Of several annotators, a sentence's first counts."""
    parsed: list[Line] = [[] for _ in lines]
    sentence: Line = []
    annotator = None
    for number, line in enumerate(lines, 1):
        if line.split()[:1] == ["S"]:
            sentence = parsed[number - 1] = [(token + " ", None) for token in line.split()[1:]]
            annotator = None
        elif edit := re.fullmatch(r"A\s+(-?\d+)\s+(-?\d+)\|\|\|.*?\|\|\|(.*?)\|\|\|.*\|\|\|(\w+)", line.strip()):
            start, end = int(edit[1]), int(edit[2])
            if not -1 <= start <= end <= len(sentence):
                raise PreptensorError(f"{path}, line {number}: the edit lies outside its sentence")
            annotator = annotator or edit[4]
            if edit[4] == annotator and start >= 0 and end == start + 1:
                sentence[start] = (sentence[start][0], edit[3].split("||")[0])
        elif line.strip():
            raise PreptensorError(f"{path}, line {number}: expected a sentence (S ...) or an edit (A ...) of M2")
    return parsed
