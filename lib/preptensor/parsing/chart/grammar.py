"""The labels and rules of a treebank, and trees as derivations over them."""

from collections import Counter
from typing import Any

import numpy as np

from preptensor.errors import PreptensorError
from preptensor.parsing.chart import hints
from preptensor.parsing.chart.hints import Hints
from preptensor.parsing.chart.items import BASE, EXTEND, LEAF, PROJECT, UNARY, Rules
from preptensor.parsing.chart.sentence import MAX_LABELS, TAG_FACTS, tag_facts
from preptensor.parsing.trees.heads import BASE_NP, head_child, mark_base_nps
from preptensor.parsing.trees.tree import PUNCTUATION, Tree

# A step of a derivation is (LEAF or BASE, start, end, None), (PROJECT or EXTEND, head step, modifier step, rule) or
# (UNARY, child step, -1, rule). A binary rule is (leftward, head, modifier, parent), and a unary rule is (child, the
# labels above it from the lowest up).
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
        self.label_columns = _columns([*labels, ""], [rule[3] for rule in binary], hints.UNFINISHED, hints.NO_UNARY)
        chains = [rule[1:] for rule in self.unary]
        self.unary_columns = _columns([()] * self._first_unary + chains, chains, hints.NO_UNARY, hints.COLUMNS)
        # What a finished item adds to a tree, from the lowest up: by its label, or by its unary rule.
        self.shown: list[tuple[str, ...]] = [(_shown(label),) for label in labels]
        self.shown += [()] * (self._first_unary - len(labels))
        self.shown += [tuple(map(_shown, chain)) for chain in chains]

    @classmethod
    def of(cls, trees: list[Tree], derivations: list[list[Step]], least: int = 1) -> "Grammar":
        """With the rules that are used at least `least` times."""
        labels = sorted({node.label for tree in trees for node in tree.nodes()} | {BASE_NP})
        if len(labels) > MAX_LABELS:
            raise PreptensorError(f"the treebank has {len(labels)} labels and tags; the limit is {MAX_LABELS}")
        seen = Counter((kind == UNARY, rule) for steps in derivations for kind, _, _, rule in steps if rule)
        kept = sorted(key for key, count in seen.items() if count >= least)
        return cls(labels, *([rule for is_unary, rule in kept if is_unary == wanted] for wanted in (False, True)))

    def facts(self, tags: list[str]) -> np.ndarray:
        return np.array([tag_facts(tag, self.numbers.get(tag, len(self.labels))) for tag in tags], TAG_FACTS)

    def hints(self, spans: np.ndarray, phrases: np.ndarray | None = None) -> Hints:
        phrases = np.zeros(0, np.float32) if phrases is None else phrases
        return Hints(spans, self.label_columns, self.unary_columns, phrases)

    def numbered(self, steps: list[Step]) -> np.ndarray | None:
        """None if the derivation needs a rule that was left out."""
        rows = [(*step[:3], self._rule_numbers.get(step[3], -2) if step[3] else -1) for step in steps]
        return np.array(rows, np.int64) if rows and all(row[3] != -2 for row in rows) else None


def _columns(names: list, uses: list, before: int, end: int) -> np.ndarray:
    """A column of the hints, between `before` and `end`, for each name. Those with the fewest uses share the last."""
    columns = {name: column for column, (name, _) in enumerate(Counter(uses).most_common(), before + 1)}
    return np.array([min(columns.get(name, end), end - 1) for name in names], np.uint8)


def _shown(label: str) -> str:
    return "NP" if label == BASE_NP else label
