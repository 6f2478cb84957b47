"""Prepositional phrases with their right heads, from an attachment set or from any treebank."""

from collections.abc import Iterator

from preptensor.attachment.data import NO_TAG, Instance, data_files, read_instances
from preptensor.errors import PreptensorError
from preptensor.parsing.trees.dependencies import prepositional_phrases, to_dependencies
from preptensor.parsing.trees.tree import Tree
from preptensor.parsing.trees.treebank import read_treebank, treebank_files
from preptensor.storage.files import reading
from preptensor.storage.inputs import InputFile
from preptensor.storage.paths import PathLike, locate

_REACH = 10  # tokens before the preposition hold its candidates, as in Belinkov's data


def is_treebank(path: PathLike) -> bool:
    system, inner = locate(path)
    if not system.isfile(inner):
        return not system.exists(f"{inner.rstrip('.')}.labels")
    with reading(path) as stream:
        return stream.read(4096).removeprefix("\ufeff".encode()).lstrip().startswith((b"(", b"*x*"))


def phrase_files(path: PathLike) -> list[InputFile]:
    return treebank_files(path) if is_treebank(path) else data_files(path)


def read_phrases(path: PathLike) -> list[Instance]:
    if not is_treebank(path):
        return read_instances(path)
    found = [phrase for number, tree in enumerate(read_treebank(path), 1) for phrase in _phrases(tree, number)]
    if not found:
        raise PreptensorError(f"{path} holds no prepositional phrases")
    return found


def _phrases(tree: Tree, number: int) -> Iterator[Instance]:
    """The candidates are the nouns and verbs just before the preposition, and the right head wherever it is."""
    tokens = to_dependencies(tree)
    for head, place, child in prepositional_phrases(tokens):
        near = range(max(0, place - _REACH), place)
        places = sorted({head, *(n for n in near if tokens[n].tag[:2] in ("NN", "VB") and tokens[n].reduced)})
        words, are_verbs = [tokens[n].word for n in places], [tokens[n].tag.startswith("VB") for n in places]
        phrase = tokens[place].word, tokens[child].word
        yield Instance(words, are_verbs, [NO_TAG] * len(places), *phrase, places.index(head), number)
