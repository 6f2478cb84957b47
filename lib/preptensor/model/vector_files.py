"""Reading vectors in word2vec's text and binary formats, and in GloVe's."""

import codecs
import re

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.progress import say
from preptensor.storage import files
from preptensor.storage.filetypes import refuse_foreign
from preptensor.storage.paths import PathLike

_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")


def read_vectors(path: PathLike) -> tuple[list[str], np.ndarray]:
    with files.reading(path) as stream:
        data = stream.read().removeprefix(codecs.BOM_UTF8)
    if data.startswith(_FASTTEXT_MAGIC):
        raise PreptensorError(f"{path} is a fastText model; use the .vec file that comes with it")
    header = re.match(rb"\s*(\d+)[ \t]+(\d+)[ \t]*(\r\n|\r|\n)", data)  # GloVe's format has none
    if header and not re.compile(rb"\s*\S+([ \t]+[-+.,\w]+){%d}(\s|$)" % min(int(header[2]), 1 << 16)).match(
        data, header.end()
    ):
        spelt, vectors = _binary(data, header.end(), int(header[1]), int(header[2]), path)
    else:
        lines = data.splitlines()
        refuse_foreign(data, path)
        skipped = len(header[0].splitlines()) if header else 0
        spelt, vectors = _text([(n, line) for n, line in enumerate(lines, 1) if n > skipped and line.strip()], path)
    words = _decoded(spelt, path)
    if header and vectors.shape != (int(header[1]), int(header[2])):
        raise PreptensorError(
            f"{path} promises {int(header[1])} vectors of {int(header[2])} numbers and holds "
            f"{len(words)} of {vectors.shape[1]}; it may be cut off"
        )
    for row in np.flatnonzero(~np.isfinite(vectors).all(axis=1)):
        raise PreptensorError(f"{path}: the vector of {words[row]!r} is not finite")
    return words, vectors


def _decoded(spelt: list[bytes], path: PathLike) -> list[str]:
    """word2vec cuts a long word at a byte, perhaps inside a character. Such a word keeps its bytes as escapes."""
    words = [word.decode(errors="backslashreplace") for word in spelt]
    broken = [word for word, written in zip(words, spelt, strict=True) if word.encode() != written]
    if len(broken) > len(words) / 2:
        raise PreptensorError(f"{path}: its words are not UTF-8, such as {broken[0]}; save it as UTF-8")
    if broken:
        say(f"Note: {len(broken):,} word(s) in {path} are not whole UTF-8 and keep escapes, such as {broken[0]}")
    return words


def _binary(data: bytes, position: int, count: int, size: int, path: PathLike) -> tuple[list[bytes], np.ndarray]:
    words: list[bytes] = []
    rows = []
    while len(words) < count and 0 <= (space := data.find(b" ", position)) < len(data) - 4 * size:
        words.append(data[position:space].lstrip(b"\n"))
        position = space + 1 + 4 * size
        rows.append(data[space + 1 : position])
    if len(words) == count and data[position:].strip():
        raise PreptensorError(f"{path} promises {count} vectors of {size} numbers and holds more")
    return words, np.frombuffer(b"".join(rows), "<f4").reshape(len(rows), size)


def _text(lines: list[tuple[int, bytes]], path: PathLike) -> tuple[list[bytes], np.ndarray]:
    size = len(lines[0][1].split()) - 1 if lines else 0
    if size < 1:
        raise PreptensorError(f"{path} holds no vectors in word2vec's or GloVe's format")
    try:
        words, numbers = zip(*(line.split(None, 1) for _, line in lines), strict=True)
        return list(words), np.loadtxt(numbers, np.float32, comments=None, ndmin=2)
    except ValueError:
        pass  # go line by line: some of GloVe's published words have spaces in them, and an error needs its line
    spaced, vectors = [], np.empty((len(lines), size), np.float32)
    for row, (number, line) in enumerate(lines):
        word, *fields = line.rsplit(None, size)
        try:
            if len(fields) != size or re.search(rb"\s-?\d*\.\d+$", word):
                raise ValueError
            vectors[row] = list(map(float, fields))
        except ValueError:
            raise PreptensorError(f"{path}, line {number}: expected a word and {size} numbers") from None
        spaced.append(word)
    return spaced, vectors
