"""The derivation of a known tree, and a model's score for any derivation."""

from typing import Any, NamedTuple

import numpy as np

from preptensor.jit import kernel
from preptensor.parsing.chart import hints, scoring
from preptensor.parsing.chart.grammar import Grammar, Step
from preptensor.parsing.chart.items import (
    BASE,
    EXTEND,
    ITEM,
    LEAF,
    PARENT,
    PROJECT,
    UNARY,
    Rules,
    grow_item,
    start_item,
)
from preptensor.parsing.chart.sentence import PADDING


class Example(NamedTuple):
    """A sentence's array, and the derivation of its right tree."""

    tokens: np.ndarray
    items: np.ndarray

    @property
    def length(self) -> int:
        return len(self.tokens) - PADDING


def make_example(grammar: Grammar, steps: list[Step], tokens: np.ndarray) -> Example | None:
    """None if the tree has no words, or needs a rule that the grammar lacks."""
    if (numbered := grammar.numbered(steps)) is None:
        return None
    _fill_items(numbered, items := np.zeros(len(steps), ITEM), grammar.rules, tokens)
    return Example(tokens, items)


@kernel
def _fill_items(steps: np.ndarray, items: np.ndarray, rules: Rules, tokens: np.ndarray) -> None:
    for number in range(len(steps)):
        kind, first, second, rule = steps[number, 0], steps[number, 1], steps[number, 2], steps[number, 3]
        if kind <= BASE:
            start_item(items[number], kind, first, second, rules, tokens)
        else:
            grow_item(items[number], items, kind, first, second, rule, rules)


def are_finished(items: np.ndarray) -> np.ndarray:
    """Whether each item of some derivations gets no further modifier."""
    finished = np.ones(len(items), bool)
    finished[items["first"][items["kind"] == EXTEND]] = False
    return finished


class Answers(NamedTuple):
    """The (row, column) places in a sentence's hints that its right tree takes."""

    labels: tuple[np.ndarray, np.ndarray]  # of each item of several words
    unaries: tuple[np.ndarray, np.ndarray]
    heads: tuple[np.ndarray, np.ndarray]  # of each word, the root too


def answers_of(items: np.ndarray, length: int, grammar: Grammar) -> Answers:
    """`items` is one derivation without flat base NPs, numbered from 0."""
    rows = hints.span_rows(length, items["start"], items["end"])
    is_join, is_unary = items["kind"] >= PROJECT, items["kind"] == UNARY
    labels = np.where(are_finished(items), grammar.label_columns[items["label"]], hints.UNFINISHED)
    heads = np.arange(length)  # the root's is itself
    heads[items["head"][items["second"][is_join]]] = items["head"][is_join]
    words = np.arange(length)
    return Answers(
        (rows[is_join], labels[is_join]),
        (rows[is_unary], grammar.unary_columns[items["rule"][is_unary]]),
        (
            hints.span_rows(length, np.minimum(words, heads), np.maximum(words, heads) + 1),
            np.where(words <= heads, hints.FIRST_MODIFIES, hints.LAST_MODIFIES),
        ),
    )


def derivation_score(model: Any, rules: Rules, tokens: np.ndarray, items: np.ndarray) -> float:
    """The model's own score, without hints. Minus infinity if the model forbids the tree."""
    return _score(model, rules, tokens, np.zeros(1, scoring.MEMO), items, are_finished(items))


@kernel
def _score(
    model: Any, rules: Rules, tokens: np.ndarray, memo: np.ndarray, items: np.ndarray, finished: np.ndarray
) -> float:
    total = 0.0
    for number in range(len(items)):
        item = items[number]
        item.memory = scoring.remember(model, tokens, items, item)
        if item.kind in (LEAF, BASE):
            total += scoring.start_score(model, tokens, memo, item)
        elif item.kind == UNARY:
            parent = rules.rows[item.rule, PARENT]
            total += scoring.unary_score(model, tokens, memo, items[item.first], item.rule, parent)
        else:
            head, modifier = items[item.first], items[item.second]
            total += scoring.pair_score(model, tokens, memo, head, modifier)
            total += scoring.rule_score(model, tokens, memo, head, modifier, item.kind, item.rule)
        if item.kind != UNARY and finished[number]:
            total += scoring.closing_score(model, tokens, memo, item)
    return total + scoring.root_score(model, tokens, memo, items[len(items) - 1])
