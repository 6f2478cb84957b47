"""A part-of-speech tagger: CRFsuite's averaged perceptron over the words around each token."""

import re
import tempfile
import threading
from functools import lru_cache
from pathlib import Path

import numpy as np
import pycrfsuite

from preptensor.parsing.trees import Tree

_WORDS = 1_500_000  # passes are as many as make this number of words, from 3 to 12


@lru_cache(1 << 16)
def _word_features(word: str) -> tuple[tuple[bytes, ...], ...]:
    """What a word tells its own token, and those one and two before and after it."""
    lower = word.lower()
    shape = re.sub(
        r"(.)\1+",
        r"\1",
        "".join("X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in word),
    )
    own = [f"w{lower}", f"h{shape}", f"p{lower[:1]}", f"q{lower[:3]}", *(f"s{n}{lower[-n:]}" for n in (1, 2, 3, 4))]
    near = [[f"{side}w{lower}", f"{side}s{lower[-3:]}", f"{side}h{shape}"] for side in "+-"]
    groups = (own, *near, [f"++{lower}"], [f"--{lower}"])
    return tuple(tuple(feature.encode() for feature in group) for group in groups)


def _features(words: list[str]) -> list[list[bytes]]:
    known = [_word_features(word) for word in ["", "", *words, "", ""]]
    return [
        [*own[0], *after[1], *before[2], *second[3], *earlier[4], before[0][0] + own[0][0], own[0][0] + after[1][0]]
        for earlier, before, own, after, second in zip(known, known[1:], known[2:], known[3:], known[4:], strict=False)
    ]


def train_tagger(sentences: list[list[Tree]]) -> np.ndarray:
    """Returns the bytes of CRFsuite's model."""
    passes = int(np.clip(_WORDS // sum(map(len, sentences)), 3, 12))
    trainer = pycrfsuite.Trainer("ap", {"max_iterations": passes, "epsilon": 0}, verbose=False)
    for tokens in sentences:
        trainer.append(_features([token.word or "" for token in tokens]), [token.label for token in tokens])
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(str(file := Path(folder, "tagger")))
        return np.fromfile(file, np.uint8)


class Tagger:
    def __init__(self, model: np.ndarray) -> None:
        self._model = model.tobytes()  # CRFsuite reads it in place
        self._tagger, self._lock = pycrfsuite.Tagger(), threading.Lock()
        self._tagger.open_inmemory(self._model)

    def tag(self, words: list[str]) -> list[str]:
        with self._lock:
            return self._tagger.tag(_features(words))
