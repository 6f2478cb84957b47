"""The model of Collins (1996): relative frequencies of dependencies, gaps and unary productions.

Each is the probability of an outcome given two words, their tags and a context, backed off from both words to
one word (the two estimates pooled) to the tags alone. A level with the denominator d gets the weight d / (d + 1).
"""

from typing import Any, NamedTuple

import numpy as np

from preptensor.jit import kernel, lean
from preptensor.parsing.items import (
    BASE,
    COMMAS,
    ENDS_NP,
    LEAF,
    PADDING,
    PROJECT,
    STARTS_NP,
    TAG,
    UNARY,
    VERBS,
    WORD,
    follows_comma,
    mix,
)

_DEPENDENCY, _GAP, _UNARY, _ROOT = range(4)
_CONTINUE = 4  # the gaps Null, End, Start and Between are 0 to 3
_NO_UNARY = 1 << 30
_FLOOR = 1e-5  # what an unseen outcome counts, so that a sentence with a new pair of tags still has a parse
_LEVELS = 4


class Frequencies(NamedTuple):
    keys: np.ndarray  # sorted hashes of conditions, and of conditions with their outcomes
    counts: np.ndarray
    buckets: np.ndarray  # where the keys with each value of the high bits start
    shift: int


def tabulate(keys: np.ndarray, counts: np.ndarray) -> Frequencies:
    bits = max(1, len(keys).bit_length() - 1)
    buckets = np.append(0, np.cumsum(np.bincount(keys >> 63 - bits, minlength=1 << bits)))
    return Frequencies(np.array(keys), np.array(counts, np.float32), buckets, 63 - bits)


@lean
def _key(level: int, event: tuple, outcome: int) -> int:
    """Level 0 has both words, 1 and 2 have one each, and 3 has none. The outcome -1 gives the denominator."""
    kind, word1, tag1, word2, tag2, context = event
    words = mix(level, word1 if level < 2 else 0, word2 if level % 2 == 0 else 0, outcome, kind)
    return mix(words, tag1, tag2, context, 0)


@lean
def _count(table: Frequencies, level: int, event: tuple, outcome: int) -> float:
    key = _key(level, event, outcome)
    for place in range(table.buckets[key >> table.shift], table.buckets[(key >> table.shift) + 1]):
        if table.keys[place] == key:
            return table.counts[place]
    return 0.0


@lean
def _log_probability(table: Frequencies, event: tuple, outcome: int) -> float:
    estimate = (_count(table, 3, event, outcome) + _FLOOR) / (_count(table, 3, event, -1) + _FLOOR * 100)
    # d / (d + 1) * n / d + 1 / (d + 1) * estimate
    pooled = _count(table, 1, event, -1) + _count(table, 2, event, -1)
    estimate = (_count(table, 1, event, outcome) + _count(table, 2, event, outcome) + estimate) / (pooled + 1)
    return np.log((_count(table, 0, event, outcome) + estimate) / (_count(table, 0, event, -1) + 1))


@lean
def distance(tokens: np.ndarray, modifier: Any, head: Any, measured: bool) -> int:
    """The answers to the paper's six questions, or to the first alone."""
    precedes = modifier.head < head.head
    first, second = (modifier, head) if precedes else (head, modifier)
    after, before = first.anchor_end, second.anchor
    if not measured:
        return precedes + 0
    commas = min(3, tokens[before, COMMAS] - tokens[after - 1, COMMAS])
    answers = precedes + 2 * (after == before) + 4 * (tokens[before, VERBS] > tokens[after, VERBS]) + 8 * commas
    return answers + 32 * follows_comma(tokens, after) + 64 * follows_comma(tokens, before)


@lean
def _pair(kind: int, tokens: np.ndarray, first: int, second: int, context: int) -> tuple:
    words = (tokens[first, WORD], tokens[first, TAG], tokens[second, WORD], tokens[second, TAG])
    return np.int64(kind), words[0], words[1], words[2], words[3], np.int64(context)


@lean
def _single(kind: int, tokens: np.ndarray, item: Any, context: int) -> tuple:
    return _pair(kind, tokens, item.head, item.head, context)


@lean
def _gap(tokens: np.ndarray, position: int) -> tuple:
    return _pair(_GAP, tokens, position - 1, position, follows_comma(tokens, position))


@lean
def gap_between(left: Any, right: Any) -> int:
    return (left.flags & ENDS_NP != 0) + 2 * (right.flags & STARTS_NP != 0)


@lean
def dependency_score(table: Frequencies, tokens: np.ndarray, modifier: int, head: int, apart: int, rule: int) -> float:
    return _log_probability(table, _pair(_DEPENDENCY, tokens, modifier, head, apart), rule)


@lean
def gap_score(table: Frequencies, tokens: np.ndarray, position: int, gap: int) -> float:
    return _log_probability(table, _gap(tokens, position), gap)


@lean
def base_np_score(table: Frequencies, tokens: np.ndarray, start: int, end: int) -> float:
    score = 0.0
    for position in range(start + 1, end):
        score += gap_score(table, tokens, position, _CONTINUE)
    return score


@lean
def unary_score(table: Frequencies, tokens: np.ndarray, child: Any, rule: int) -> float:
    """Of the unary `rule` above `child`, or with -1 of there being none."""
    return _log_probability(table, _single(_UNARY, tokens, child, child.label), _NO_UNARY if rule < 0 else rule)


@lean
def root_score(table: Frequencies, tokens: np.ndarray, item: Any) -> float:
    return _log_probability(table, _single(_ROOT, tokens, item, 0), item.label)


@lean
def _note(keys: np.ndarray, size: int, event: tuple, outcome: int) -> int:
    for level in range(_LEVELS):
        keys[size + level] = _key(level, event, outcome)
    return size + _LEVELS


@kernel
def observed_keys(items: np.ndarray, tokens: np.ndarray, measured: bool) -> np.ndarray:
    """The keys that one training tree counts. `items` are its derivation's, and the last is the root."""
    length = len(tokens) - PADDING
    keys = np.empty(_LEVELS * (length * length + 8 * len(items) + 4 * length), np.int64)
    size = _note(keys, 0, _single(_ROOT, tokens, items[-1], 0), items[-1].label)
    for position in range(1, length):
        size = _note(keys, size, _gap(tokens, position), -1)
    for number, item in enumerate(items):
        if item.kind in (LEAF, BASE):  # a word of the reduced sentence
            size = _note(keys, size, _single(_ROOT, tokens, item, 0), -1)
            for position in range(item.start + 1, item.end):
                size = _note(keys, size, _gap(tokens, position), _CONTINUE)
            for head in items:
                if head.kind in (LEAF, BASE) and head.head != item.head:
                    apart = distance(tokens, item, head, measured)
                    size = _note(keys, size, _pair(_DEPENDENCY, tokens, item.head, head.head, apart), -1)
        elif item.kind != UNARY:
            head, modifier = items[item.first], items[item.second]
            event = _pair(_DEPENDENCY, tokens, modifier.head, head.head, distance(tokens, modifier, head, measured))
            left, right = (modifier, head) if modifier.start < head.start else (head, modifier)
            size = _note(keys, size, event, item.rule)
            size = _note(keys, size, _gap(tokens, right.start), gap_between(left, right))
        if item.kind != UNARY:
            outcome = _NO_UNARY
            for parent in items[number + 1 :]:
                if parent.first == number and parent.kind >= UNARY:
                    outcome = parent.rule if parent.kind == UNARY else _NO_UNARY if parent.kind == PROJECT else -1
            if outcome >= 0:  # otherwise the constituent is not finished yet
                event = _single(_UNARY, tokens, item, item.label)
                size = _note(keys, _note(keys, size, event, -1), event, outcome)
    return keys[:size]
