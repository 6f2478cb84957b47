"""Which words of a vocabulary are forms of one verb or noun, by LemmInflect."""

import re

import numpy as np

from preptensor.text.words import Lexicon

_NUMBER, _YEAR = re.compile(r"\d[\d.,]*"), re.compile(r"1[5-9]\d\d|20\d\d")


def lemma_ids(words: Lexicon) -> np.ndarray:
    """For each word, the id of its lemma; its own if that is unknown. Of several, the commonest is taken."""
    from lemminflect import getAllLemmas

    ids = np.arange(len(words), dtype=np.int32)
    first_numbers: dict[bool, int] = {}
    for number, word in enumerate(words):
        if _NUMBER.fullmatch(word):  # years share the commonest of them, and so do other numbers
            ids[number] = first_numbers.setdefault(bool(_YEAR.fullmatch(word)), number)
        elif word.isascii() and word.isalpha():
            lemmas = getAllLemmas(word)
            known = [words.find_exactly(lemma) for kind in ("VERB", "NOUN") for lemma in lemmas.get(kind, ())]
            ids[number] = min((found for found in known if found >= 0), default=number)
    return ids
