"""Phrasal verbs and their one-word synonyms, from WordNet's data.verb."""

import zlib
from collections import defaultdict

from preptensor.errors import PreptensorError
from preptensor.storage.files import read_lines
from preptensor.storage.paths import PathLike
from preptensor.text.prepositions import ALL


def read_phrasal_verbs(path: PathLike) -> dict[tuple[str, str], set[str]]:
    """For each (verb, preposition), the other one-word verbs that share a synset with it."""
    synonyms: dict[tuple[str, str], set[str]] = defaultdict(set)
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip() or line[0].isspace():  # the licence is indented
            continue
        fields = line.lower().split()
        try:
            size = int(fields[3], 16)
            int(fields[4 + 2 * size])  # the number of pointers follows the words
        except (IndexError, ValueError):
            raise PreptensorError(f"{path}, line {number}: this is not a WordNet synset") from None
        synset = fields[4 : 4 + 2 * size : 2]
        for verb, _, preposition in (member.partition("_") for member in synset):
            if preposition in ALL and (others := {word for word in synset if word.isalpha()} - {verb}):
                synonyms[verb, preposition] |= others
    return dict(sorted(synonyms.items()))


def is_development(verb: str) -> bool:
    """A split that is fixed whatever the model, with all of a verb's phrases on one side."""
    return zlib.crc32(verb.encode()) % 2 == 0
