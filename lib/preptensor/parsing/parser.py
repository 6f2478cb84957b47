"""Parsing text, and training and saving a parser."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from preptensor.learning.parts import FILES, Parts, read_parts, write_parts
from preptensor.machine import in_threads
from preptensor.model.model import Model, as_model
from preptensor.parsing.attachment import check_tensor, tensor_scores
from preptensor.parsing.dependencies import prepositional_phrases, to_dependencies
from preptensor.parsing.model import NO_TENSOR, ParsingModel
from preptensor.parsing.tagger import Tagger, train_tagger
from preptensor.parsing.treebank import read_treebank, treebank_files
from preptensor.parsing.trees import PARTIAL, PUNCTUATION, Tree, restore_punctuation, unescape
from preptensor.settings import TrainParser, resolve
from preptensor.storage.folder import Finished
from preptensor.storage.inputs import described
from preptensor.storage.outputs import Claim, Recipe, produce
from preptensor.storage.paths import PathLike, Paths
from preptensor.text.tokens import scan, sentence_ranges, typed_text
from preptensor.text.words import plain

MAX_WORDS = 120  # a longer sentence is parsed in pieces
_PIECE = 60
_BATCH = 256
_TREEBANK_SPELLING = {"“": "``", "”": "''", "‘": "`", "—": "--", "–": "--", "…": "..."}


class Attachment(NamedTuple):
    head: str
    preposition: str
    child: str


class Parser:
    """With a `model`, the tensor helps to attach prepositional phrases."""

    manifest: dict[str, Any]

    def __init__(self, source: PathLike | Parts, model: Model | PathLike | None = None) -> None:
        if not isinstance(source, dict):
            folder = Finished(source, "parser")
            source, self.manifest, self._path = read_parts(folder), folder.manifest, folder.path
        self.parts, self._model, self._tagger = source, ParsingModel(source), Tagger(source["tagger"])
        self._tensor = None if model is None else as_model(model)
        if self._tensor:
            check_tensor(self._tensor)

    def __fspath__(self) -> str:
        return self._path

    def sentences(self, text: bytes, tokenized: bool = False) -> Iterator[list[str]]:
        """Tokens with their case and punctuation, split at hyphens if the treebank's are."""
        data, spans = scan(text.removeprefix("\ufeff".encode()), tokenized, punctuation=True)
        splits_hyphens = "HYPH" in self._model.grammar.numbers and not tokenized
        for first, last in sentence_ranges(spans):
            words = [plain(data[start:end].decode()) or "?" for start, end in spans[first:last].tolist()]
            words = (
                [part for word in words for part in re.split(r"(?<=\w)(-)(?=\w)", word)] if splits_hyphens else words
            )
            yield list(map(unescape, words)) if tokenized else words

    def tag(self, words: list[str]) -> list[Tree]:
        spelt, is_open = [], False
        for word in words:
            is_open ^= word == '"'
            spelt.append(("``" if is_open else "''") if word == '"' else _TREEBANK_SPELLING.get(word, word))
        return [Tree(tag, word=word) for word, tag in zip(words, self._tagger.tag(spelt), strict=True)]

    def parse(self, text: str, tokenized: bool = False) -> list[Tree]:
        """A tree for each sentence. One that is too long or has no parse has the root PARTIAL."""
        return list(self.iterate(text, tokenized))

    def iterate(self, text: str, tokenized: bool = False) -> Iterator[Tree]:
        """As `parse`, without holding all the trees."""
        return self.iterate_unwrapped(typed_text(text.encode(), tokenized), tokenized)

    def iterate_unwrapped(self, text: bytes, tokenized: bool) -> Iterator[Tree]:
        sentences = self.sentences(text, tokenized)
        while batch := list(islice(sentences, _BATCH)):
            yield from in_threads(lambda words: self.parse_tagged(self.tag(words)), batch)

    def parse_tagged(self, tokens: list[Tree]) -> Tree:
        places = [number for number, token in enumerate(tokens) if token.label not in PUNCTUATION]
        cuts = places[_PIECE::_PIECE] if len(places) > MAX_WORDS else []
        pieces = [self._parse(tokens[start:end]) for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        trees = [tree for piece in pieces for tree in piece]
        return restore_punctuation(trees[0] if len(trees) == 1 else Tree(PARTIAL, trees), tokens)

    def _parse(self, tokens: list[Tree]) -> list[Tree]:
        model, words = self._model, [token for token in tokens if token.label not in PUNCTUATION]
        if not words:
            return []
        encoded, tensor = model.grammar.encode(tokens, model.words), NO_TENSOR
        if self._tensor:
            tensor = tensor_scores(self._tensor, [token.word or "" for token in words], encoded, model.learned)
        return model.grammar.trees(model.derive(encoded, tensor), words)

    def attach(self, text: str) -> list[Attachment]:
        """The head, preposition and child of each prepositional phrase in `text`."""
        return list(attachments(self.parse(text)))


def attachments(trees: Iterable[Tree]) -> Iterator[Attachment]:
    for tokens in map(to_dependencies, trees):
        for places in prepositional_phrases(tokens):
            yield Attachment(*(tokens[place].word for place in places))


def train_parser(treebank: Paths, output: PathLike, config: Any = None, **options: Any) -> Parser:
    """Train a parser and its tagger, and save them in the folder `output`. See settings.TrainParser for `options`."""
    settings, files = resolve(TrainParser, config, **options), treebank_files(treebank)

    def fill(claim: Claim) -> dict[str, Any]:
        from preptensor.parsing.training import train_model

        trees = read_treebank([file.path for file in files])
        sentences = [tree.leaves() for tree in trees]
        parts = train_model(trees, settings) | {"tagger": train_tagger(sentences)}
        return write_parts(claim, parts) | {"totals": {"trees": len(trees), "tokens": sum(map(len, sentences))}}

    produce(output, Recipe("parser", FILES, settings, described(files)), fill)
    return Parser(output)
