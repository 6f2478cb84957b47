"""PARSEVAL, as EVALB computes it under COLLINS.prm."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from preptensor.parsing.trees.tree import PARTIAL, PUNCTUATION, TOP, Tree

_SAME = {"PRT": "ADVP"}


class Agreement(NamedTuple):
    length: int  # with punctuation
    matched: int
    gold: int
    test: int
    crossing: int
    words: int
    right_tags: int


def _brackets(tree: Tree, counted: list[bool]) -> Counter:
    found: Counter = Counter()
    tokens, position = iter(counted), 0

    def visit(node: Tree) -> None:
        nonlocal position
        start = position
        if node.word is not None:
            position += next(tokens)
            return
        for child in node.children:
            visit(child)
        if position > start and node.label not in (TOP, PARTIAL):
            found[start, position, _SAME.get(node.label, node.label)] += 1

    visit(tree)
    return found


def agreement(gold: Tree, test: Tree) -> Agreement:
    """Of two trees over the same tokens. The gold tags say which are punctuation, so no sentence is left out."""
    pairs = list(zip(gold.leaves(), test.leaves(), strict=True))
    counted = [right.label not in PUNCTUATION for right, _ in pairs]
    wanted, found = _brackets(gold, counted), _brackets(test, counted)
    crossing = sum(
        count
        for (start, end, _), count in found.items()
        if any(a < start < b < end or start < a < end < b for a, b, _ in wanted)
    )
    tags = sum(right.label == given.label for right, given in pairs if right.label not in PUNCTUATION)
    return Agreement(len(pairs), (wanted & found).total(), wanted.total(), found.total(), crossing, sum(counted), tags)


def parseval(agreements: list[Agreement]) -> dict[str, float]:
    rows = np.array(agreements, float).reshape(-1, len(Agreement._fields))
    total, sentences = Agreement(*rows.sum(axis=0)), max(1, len(rows))
    each = Agreement(*rows.T)
    return {
        "sentences": len(rows),
        "precision": total.matched / max(1, total.test),
        "recall": total.matched / max(1, total.gold),
        "f1": 2 * total.matched / max(1, total.gold + total.test),
        "complete_match": np.sum((each.matched == each.gold) & (each.matched == each.test)) / sentences,
        "crossing_brackets": total.crossing / sentences,
        "no_crossing": np.sum(each.crossing == 0) / sentences,
        "two_or_fewer_crossing": np.sum(each.crossing <= 2) / sentences,
        "tagging_accuracy": total.right_tags / max(1, total.words),
    }
