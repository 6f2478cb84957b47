"""Reading vectors in word2vec's text and binary formats, and in GloVe's."""

import codecs
import re

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.storage import files


def read_vectors(path: files.PathLike) -> tuple[list[str], np.ndarray]:
    with files.reading(path) as stream:
        data = stream.read().removeprefix(codecs.BOM_UTF8)
    header = re.match(rb"\s*(\d+)[ \t]+(\d+)[ \t]*(\r\n|\r|\n)", data)  # GloVe's format has none
    if header and not re.compile(rb"\s*\S+([ \t]+[-+.\w]+){%d}(\s|$)" % min(int(header[2]), 1 << 16)).match(
        data, header.end()
    ):
        words, vectors = _binary(data, header.end(), int(header[1]), int(header[2]), path)
    else:
        lines = data.splitlines()
        files.decode(data, path)
        skipped = len(header[0].splitlines()) if header else 0
        words, vectors = _text([(n, line) for n, line in enumerate(lines, 1) if n > skipped and line.strip()], path)
    if header and vectors.shape != (int(header[1]), int(header[2])):
        raise PreptensorError(
            f"{path} promises {int(header[1])} vectors of {int(header[2])} numbers and holds "
            f"{len(words)} of {vectors.shape[1]}; it may be cut off"
        )
    for row in np.flatnonzero(~np.isfinite(vectors).all(axis=1)):
        raise PreptensorError(f"{path}: the vector of {words[row]!r} is not finite")
    return words, vectors


def _binary(data: bytes, position: int, count: int, size: int, path: files.PathLike) -> tuple[list[str], np.ndarray]:
    words: list[str] = []
    rows = []
    while len(words) < count and 0 <= (space := data.find(b" ", position)) < len(data) - 4 * size:
        words.append(files.decode(data[position:space], path, "utf-8").lstrip("\n"))
        position = space + 1 + 4 * size
        rows.append(data[space + 1 : position])
    return words, np.frombuffer(b"".join(rows), "<f4").reshape(len(rows), size)


def _text(lines: list[tuple[int, bytes]], path: files.PathLike) -> tuple[list[str], np.ndarray]:
    size = len(lines[0][1].split()) - 1 if lines else 0
    if size < 1:
        raise PreptensorError(f"{path} holds no vectors in word2vec's or GloVe's format")
    try:
        words, numbers = zip(*(line.split(None, 1) for _, line in lines), strict=True)
        return [word.decode() for word in words], np.loadtxt(numbers, np.float32, comments=None, ndmin=2)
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
        spaced.append(word.decode())
    return spaced, vectors
