"""The score of each step of a derivation, under either model, and with the tensor."""

from typing import Any, NamedTuple

import numpy as np

from preptensor.jit import hot, kernel, lean
from preptensor.parsing import collins, features
from preptensor.parsing.items import (
    BASE,
    EXTEND,
    HAS_LEFT,
    LEAF,
    LEFTWARD,
    PARENT,
    TENSOR_ROW,
    UNARY,
    Rules,
    grow_item,
    start_item,
)

MEMO = np.dtype([("key", "i8"), ("value", "f4")], align=True)
_PAIR, _RULE, _SPLIT, _START, _END, _SPAN, _PHRASE, _GAP, _DEPENDENCY = range(1, 10)
_ROOT_SYMBOL = 4099


class Scorer(NamedTuple):
    """A model, and one sentence."""

    rules: Rules
    learned: bool
    measured: bool  # whether distance counts
    weights: np.ndarray
    frequencies: collins.Frequencies
    tokens: np.ndarray
    tensor: np.ndarray  # [the preposition's TENSOR_ROW, head, child]
    memo: np.ndarray  # parts of scores found so far, each at its key's hash
    change: float  # added to every weight that is read; then nothing is remembered


@lean
def _compute(scorer: Scorer, kind: int, a: int, b: int, c: int) -> float:
    weights, change, tokens = scorer.weights, scorer.change, scorer.tokens
    if kind == _RULE:
        return features.rule_score(weights, change, tokens, a, b, c, scorer.measured)
    if kind == _PAIR:
        return features.pair_score(weights, change, tokens, a, b, scorer.measured)
    if kind == _SPLIT:
        return features.split_score(weights, change, tokens, a, c)
    if kind == _SPAN:
        return features.span_score(weights, change, tokens, a, b, c)
    if kind == _PHRASE:
        return features.phrase_score(weights, change, tokens, a, b, c)
    if kind == _GAP:
        return collins.gap_score(scorer.frequencies, tokens, a, c)
    if kind == _DEPENDENCY:
        return collins.dependency_score(scorer.frequencies, tokens, a, b, c & 127, c >> 7)
    return features.edge_score(weights, change, tokens, a, int(kind == _END), c)


@hot
def _part(scorer: Scorer, kind: int, a: int, b: int, c: int) -> float:
    group = kind << 20 | np.int64(a) << 10 | b
    key = group << 32 | c
    slot = scorer.memo[np.uint64((group * 0x2545F4914F6CDD1D >> 40) + c + (c >> 7) & len(scorer.memo) - 1)]
    if slot.key != key or scorer.change:
        slot.key, slot.value = key, _compute(scorer, kind, a + 0, b + 0, c + 0)
    return slot.value


@hot
def pair_score(scorer: Scorer, head: Any, modifier: Any) -> float:
    """The part of joining two items that is the same under every rule."""
    tokens, score = scorer.tokens, 0.0
    if modifier.child >= 0 and tokens[modifier.head, TENSOR_ROW] >= 0:
        score = scorer.tensor[tokens[modifier.head, TENSOR_ROW], head.head, modifier.child]
    if not scorer.learned:
        left, right = (modifier, head) if modifier.start < head.start else (head, modifier)
        return score + _part(scorer, _GAP, right.start, 0, collins.gap_between(left, right))
    if modifier.child >= 0:
        score += _part(scorer, _PHRASE, head.head, modifier.head, modifier.child)
    return score + _part(scorer, _PAIR, modifier.head, head.head, 0)


@hot
def rule_score(scorer: Scorer, head: Any, modifier: Any, kind: int, rule: int) -> float:
    if not scorer.learned:
        apart = collins.distance(scorer.tokens, modifier, head, scorer.measured)
        return _part(scorer, _DEPENDENCY, modifier.head, head.head, rule << 7 | apart)
    same_side = (head.flags & HAS_LEFT) == scorer.rules.rows[rule, LEFTWARD]
    sibling = -2 if kind != EXTEND else head.sibling if same_side else -1
    score = features.sibling_score(scorer.weights, scorer.change, sibling, rule)
    score += _part(scorer, _RULE, modifier.head, head.head, rule)
    return score + _part(scorer, _SPLIT, max(head.start, modifier.start), 0, rule)


@hot
def span_score(scorer: Scorer, start: int, end: int, symbol: int) -> float:
    """Of a finished constituent, as far as its span and label tell."""
    if not scorer.learned:
        return 0.0
    edges = _part(scorer, _START, start, 0, symbol) + _part(scorer, _END, end, 0, symbol)
    return edges + _part(scorer, _SPAN, start, end, symbol)


@lean
def closing_score(scorer: Scorer, item: Any) -> float:
    """What an item that is not UNARY gains by being finished."""
    if not scorer.learned:
        return collins.unary_score(scorer.frequencies, scorer.tokens, item, -1)
    return 0.0 if item.kind == LEAF else span_score(scorer, item.start, item.end, item.label)


@lean
def unary_score(scorer: Scorer, child: Any, rule: int) -> float:
    """Relative to the finished child."""
    if not scorer.learned:
        return collins.unary_score(scorer.frequencies, scorer.tokens, child, rule) - closing_score(scorer, child)
    score = features.head_score(scorer.weights, scorer.change, scorer.tokens, child, rule)
    score += span_score(scorer, child.start, child.end, scorer.rules.rows[rule, PARENT])
    return score + span_score(scorer, child.start, child.end, rule)  # unary rules are numbered above the labels


@lean
def base_np_score(scorer: Scorer, start: int, end: int) -> float:
    return collins.base_np_score(scorer.frequencies, scorer.tokens, start, end)


@lean
def root_score(scorer: Scorer, item: Any) -> float:
    if not scorer.learned:
        return collins.root_score(scorer.frequencies, scorer.tokens, item)
    return features.head_score(scorer.weights, scorer.change, scorer.tokens, item, _ROOT_SYMBOL)


@kernel
def fill_items(steps: np.ndarray, items: np.ndarray, rules: Rules, tokens: np.ndarray) -> None:
    """The item of each step of a derivation."""
    for number in range(len(steps)):
        kind, first, second, rule = steps[number, 0], steps[number, 1], steps[number, 2], steps[number, 3]
        if kind <= BASE:
            start_item(items[number], kind, first, second, rules, tokens)
        else:
            grow_item(items[number], items, (kind, first, second, rule), rules, tokens)


@kernel
def derivation_score(scorer: Scorer, steps: np.ndarray, items: np.ndarray) -> float:
    """`items` is room for one item a step."""
    fill_items(steps, items, scorer.rules, scorer.tokens)
    total = root_score(scorer, items[len(steps) - 1])
    for number in range(len(steps)):
        item = items[number]
        if item.kind == BASE:
            total += base_np_score(scorer, item.start, item.end)
        elif item.kind == UNARY:
            total += unary_score(scorer, items[item.first], item.rule)
        elif item.kind != LEAF:
            head, modifier = items[item.first], items[item.second]
            total += pair_score(scorer, head, modifier) + rule_score(scorer, head, modifier, item.kind, item.rule)
        is_extended = False
        for later in range(number + 1, len(steps)):
            is_extended |= steps[later, 0] == EXTEND and steps[later, 1] == number
        if item.kind != UNARY and not is_extended:
            total += closing_score(scorer, item)
    return total
