"""The labels and rules of a treebank, and trees as derivations over them."""

import zlib
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.parsing import items
from preptensor.parsing.heads import BASE_NP, NOMINAL, head_child, mark_base_nps
from preptensor.parsing.items import BASE, EXTEND, LEAF, PROJECT, UNARY, Rules
from preptensor.parsing.trees import PUNCTUATION, Tree

MAX_LABELS = 500
_TREES_PER_SIGHTING = 6000  # a rule must be seen once more for each of these; rare rules only slow the search
_MARKS = {",": items.COMMA_MARK, ":": items.COMMA_MARK | 2, "``": 4, "''": 8, ".": 16}

# A step before its rule has a number. A binary rule is (leftward, head, modifier, parent), and a unary rule is
# (child, the labels above it from the lowest up).
Step = tuple[int, int, int, Any]


def named_steps(tree: Tree, flat: bool) -> list[Step]:
    """The derivation of a tree less its punctuation. If `flat`, a base NP is one step."""
    steps: list[Step] = []
    position = 0

    def visit(node: Tree) -> int:
        nonlocal position
        chain: tuple[str, ...] = ()
        while len(node.children) == 1 and not (flat and node.label == BASE_NP):
            chain, node = (node.label, *chain), node.children[0]
        if node.word is not None or (flat and node.label == BASE_NP):
            size = max(1, len(node.children))
            steps.append((BASE if node.children else LEAF, position, position + size, None))
            position += size
        else:
            made, head = list(map(visit, node.children)), head_child(node)
            kind, current = PROJECT, made[head]
            for other in [*range(head + 1, len(made)), *range(head - 1, -1, -1)]:
                rule = (int(other < head), node.children[head].label, node.children[other].label, node.label)
                steps.append((kind, current, made[other], rule))
                kind, current = EXTEND, len(steps) - 1
        if chain:
            steps.append((UNARY, len(steps) - 1, -1, (node.label, *chain)))
        return len(steps) - 1

    if bare := tree.without(PUNCTUATION):
        visit(mark_base_nps(bare, flat))
    return steps


class Grammar:
    def __init__(self, labels: list[str], binary: list, unary: list) -> None:
        self.labels, self.binary, self.unary = labels, list(map(tuple, binary)), list(map(tuple, unary))
        self.numbers = number = {label: place for place, label in enumerate(labels)}
        size = len(labels) + 1  # the last label stands for any tag that the treebank lacks
        rows = [(side, number[head], number[modifier], number[parent]) for side, head, modifier, parent in binary]
        keys = [(side * size + head) * size + modifier for side, head, modifier, _ in rows]
        rows += [(0, 0, 0, 0)] * (size - len(rows))  # so that unary rules are numbered above the labels
        self._first_unary = len(rows)
        rows += [(0, number[rule[0]], 0, number[rule[-1]]) for rule in unary]
        self._rule_numbers = {rule: place for place, rule in enumerate(self.binary)}
        self._rule_numbers |= {rule: place for place, rule in enumerate(self.unary, self._first_unary)}
        self.rules = Rules(
            np.array(rows, np.int32),
            np.searchsorted(keys, np.arange(2 * size * size + 1)).astype(np.int32),
            self._first_unary + np.searchsorted([number[rule[0]] for rule in unary], np.arange(size + 1)),
            size,
            number[BASE_NP],
            number.get("PP", -1),
        )

    @classmethod
    def of(cls, trees: list[Tree], derivations: list[list[Step]]) -> "Grammar":
        labels = sorted({node.label for tree in trees for node in tree.nodes()} | {BASE_NP})
        if len(labels) > MAX_LABELS:
            raise PreptensorError(f"the treebank has {len(labels)} labels and tags; the limit is {MAX_LABELS}")
        seen = Counter((kind == UNARY, rule) for steps in derivations for kind, _, _, rule in steps if rule)
        kept = sorted(key for key, count in seen.items() if count > len(trees) // _TREES_PER_SIGHTING)
        return cls(labels, *([rule for is_unary, rule in kept if is_unary == wanted] for wanted in (False, True)))

    def numbered(self, steps: list[Step]) -> np.ndarray | None:
        """None if the derivation needs a rule that was left out."""
        rows = [(*step[:3], self._rule_numbers.get(step[3], -2) if step[3] else -1) for step in steps]
        return np.array(rows, np.int64) if rows and all(row[3] != -2 for row in rows) else None

    def trees(self, steps: np.ndarray, tokens: list[Tree]) -> list[Tree]:
        """The trees that a derivation makes of `tokens`, which have no punctuation, from left to right."""
        made: dict[int, tuple[int, Tree]] = {}
        for number, (kind, first, second, rule) in enumerate(steps.tolist()):
            if kind <= BASE:
                start, tree = first, tokens[first] if kind == LEAF else Tree("NP", tokens[first:second])
            elif kind == UNARY:
                start, tree = made.pop(first)
                for label in self.unary[rule - self._first_unary][1:]:
                    tree = Tree(_shown(label), [tree])
            else:
                (start, tree), (other, modifier) = made.pop(first), made.pop(second)
                tree = tree if kind == EXTEND else Tree(_shown(self.binary[rule][3]), [tree])
                tree.children.insert(0 if other < start else len(tree.children), modifier)
                start = min(start, other)
            made[number] = start, tree
        return [tree for _, tree in sorted(made.values(), key=lambda pair: pair[0])]

    def encode(self, tokens: list[Tree], words: bool) -> np.ndarray:
        """The array of a sentence, as described in `items`."""
        return np.array(list(self._rows(tokens, words)), np.int64)

    def _rows(self, tokens: list[Tree], words: bool) -> Iterator[tuple]:
        marks, commas, seen = 0, 0, [0] * 6  # of each class, and then of open brackets
        for token in tokens:
            if token.label in PUNCTUATION:
                marks |= _MARKS[token.label]
                commas += _MARKS[token.label] & items.COMMA_MARK
                continue
            kind, tag = _word_class(token.label), self.numbers.get(token.label, len(self.labels))
            yield _word_number(token.word) if words else 0, tag, kind, marks, commas, *seen[items.VERB :], -1, -1
            seen[kind] += 1
            seen[-1] += (token.label == "-LRB-") - (token.label == "-RRB-")
            marks = 0
        for padding in range(items.PADDING):
            yield -1 - padding, MAX_LABELS + 1 + padding, 0, marks * (padding == 0), commas, *seen[items.VERB :], -1, -1


def _shown(label: str) -> str:
    return "NP" if label == BASE_NP else label


@lru_cache(1 << 16)
def _word_number(word: str) -> int:
    return zlib.crc32(("0" if word[0].isdigit() else word.lower()).encode())


@lru_cache(1024)
def _word_class(tag: str) -> int:
    if tag.startswith("VB"):
        return items.VERB
    others = {"IN": items.PREPOSITION, "TO": items.PREPOSITION, "CC": items.CONJUNCTION}
    return items.NOUN if tag in NOMINAL else others.get(tag, items.OTHER)
