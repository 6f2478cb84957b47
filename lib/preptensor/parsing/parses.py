"""The parses of a batch of sentences, as arrays. Trees are built only for those who ask."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from preptensor.parsing.chart.derivations import are_finished
from preptensor.parsing.chart.grammar import Grammar
from preptensor.parsing.chart.items import LEAF, PROJECT, UNARY
from preptensor.parsing.tokens import Tokens
from preptensor.parsing.trees.tree import PARTIAL, TOP, Tree


class Parses(NamedTuple):
    tokens: Tokens
    tag_names: list[str]
    tags: np.ndarray  # each token's number in tag_names
    grammar: Grammar
    items: np.ndarray  # the derivations of all the sentences
    places: np.ndarray  # the token of each word, since the items do not count punctuation
    first_words: np.ndarray  # for each item: the word that its positions count from

    def heads(self) -> tuple[np.ndarray, np.ndarray]:
        """Each token's head and the rule that joins them; -1 for a root, punctuation and within a flat base NP."""
        heads, rules = np.full((2, len(self.tags)), -1)
        own, joins = self._tokens_at("head"), np.flatnonzero(self.items["kind"] >= PROJECT)
        modifiers = own[self.items["second"][joins]]
        heads[modifiers], rules[modifiers] = own[joins], self.items["rule"][joins]
        return heads, rules

    def _tokens_at(self, field: str, shift: int = 0) -> np.ndarray:
        return self.places[self.first_words + self.items[field] + shift]

    def trees(self) -> list[Tree]:
        """Punctuation stands as high as it can. A sentence with only pieces of a parse has the root PARTIAL."""
        items, words = self.items, self.tokens.each(self.tokens.words)
        # The tree that starts at each token, until a larger one takes it in.
        tags = map(self.tag_names.__getitem__, self.tags.tolist())
        slots: list[Tree | None] = [Tree(tag, [], word) for tag, word in zip(tags, words, strict=True)]
        symbols = np.where(items["kind"] == UNARY, items["rule"], items["label"])
        made = np.array([self._tokens_at("start"), self._tokens_at("end", -1) + 1, symbols])
        shown, nothing = self.grammar.shown, [None] * len(slots)
        for start, end, symbol in zip(*made[:, are_finished(items) & (items["kind"] != LEAF)].tolist(), strict=True):
            children = list(filter(None, slots[start:end]))
            for label in shown[symbol]:
                children = [Tree(label, children)]
            slots[start], slots[start + 1 : end] = children[0], nothing[: end - start - 1]
        return list(self._roots(slots))

    def sentences(self) -> Iterator[tuple[Tree, list[str], list[bool]]]:
        """Each tree, with its tokens as they were written, and whether a space follows each."""
        written, has_space = self.tokens.each(self.tokens.written), self.tokens.has_space.tolist()
        for tree, (start, end) in zip(self.trees(), pairwise(self.tokens.starts.tolist()), strict=True):
            yield tree, written[start:end], has_space[start:end]

    def _roots(self, slots: list[Tree | None]) -> Iterator[Tree]:
        is_word = np.zeros(len(slots), bool)
        is_word[self.places] = True
        for start, end in pairwise(self.tokens.starts.tolist()):
            parts = [(place, tree) for place, tree in enumerate(slots[start:end], start) if tree]
            tops, trees = [n for n, (place, _) in enumerate(parts) if is_word[place]], [tree for _, tree in parts]
            if len(tops) != 1:
                yield Tree(PARTIAL, trees)
            elif (root := trees[tops[0]]).word is not None:
                yield Tree(TOP, trees)
            else:
                yield Tree(root.label, [*trees[: tops[0]], *root.children, *trees[tops[0] + 1 :]])
