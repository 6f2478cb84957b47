"""What the chart holds, and how one item is made from others.

A constituent grows outward from its head child, right modifiers first. A derivation lists the steps that make a
tree, children first: (LEAF or BASE, start, end, -1), (PROJECT or EXTEND, head step, modifier step, rule), or
(UNARY, child step, -1, rule). Positions count a sentence's tokens less its punctuation.
"""

from typing import Any, NamedTuple

import numpy as np

from preptensor.jit import lean

LEAF, BASE, UNARY, PROJECT, EXTEND = range(5)

# The columns of a sentence's array, which has a row for each token and padding that negative places wrap around to.
WORD, TAG, CLASS, MARKS, COMMAS, VERBS, PREPOSITIONS, CONJUNCTIONS, DEPTH, TENSOR_ROW, GOLD_HEAD = range(11)
# CLASS is one of these. MARKS is the punctuation before the token, and the four after it count what precedes it.
# DEPTH is the number of brackets that are open before it.
OTHER, NOUN, VERB, PREPOSITION, CONJUNCTION = range(5)
COMMA_MARK = 1
PADDING = 4

# The columns of a rule. A unary rule has only HEAD and PARENT, which may stand for a chain of constituents.
LEFTWARD, HEAD, MODIFIER, PARENT = range(4)

HAS_LEFT, STARTS_NP, ENDS_NP, FIRST_ENDS_WELL = 1, 2, 4, 8

ITEM = np.dtype(
    [
        ("state", "i8"),  # all that later scores depend on; of two items with one state, only the better matters
        ("open", "f4"),  # the score if more modifiers follow
        ("closed", "f4"),  # the score as a finished constituent
        ("rank", "f4"),
        ("first", "i4"),  # the head child or the only child, and the last modifier, as places in the chart
        ("second", "i4"),
        ("rule", "i4"),
        *[(name, "i2") for name in ("kind", "start", "end", "label", "head_label", "sibling", "flags")],
        ("head", "i2"),
        ("anchor", "i2"),  # the span of the head's base NP, or of the head itself
        ("anchor_end", "i2"),
        ("child", "i2"),  # of a PP: the head of its object, or -1
    ],
    align=True,
)


class Rules(NamedTuple):
    rows: np.ndarray  # binary rules in order of LEFTWARD, HEAD and MODIFIER, then unary rules in order of HEAD
    binary_starts: np.ndarray  # [(leftward * labels + head) * labels + modifier]
    unary_starts: np.ndarray  # [head]
    labels: int
    base_np: int
    pp: int


@lean
def follows_comma(tokens: np.ndarray, position: int) -> bool:
    return tokens[position, MARKS] & COMMA_MARK != 0


@lean
def ends_well(tokens: np.ndarray, end: int) -> bool:
    """The punctuation rule: a child that follows a comma must end at a comma, or with the sentence."""
    return end == len(tokens) - PADDING or follows_comma(tokens, end)


@lean
def start_item(item: Any, kind: int, start: int, end: int, rules: Rules, tokens: np.ndarray) -> None:
    """A token, or a base NP, whose head is its last noun."""
    head = end - 1
    while head > start and tokens[head, CLASS] != NOUN:
        head -= 1
    item.head = head if tokens[head, CLASS] == NOUN else end - 1
    item.kind, item.first, item.second, item.rule = kind, start, end, -1
    item.start, item.end, item.anchor, item.anchor_end = start, end, start, end
    item.label = item.head_label = tokens[start, TAG] if kind == LEAF else rules.base_np
    item.flags, item.sibling, item.child = (0 if kind == LEAF else STARTS_NP | ENDS_NP), -1, -1


@lean
def grow_item(item: Any, items: np.ndarray, step: tuple, rules: Rules, tokens: np.ndarray) -> None:
    kind, first, second, rule = step
    head = items[first]
    item.kind, item.first, item.second, item.rule = kind, first, second, rule
    item.label, item.head_label = rules.rows[rule, PARENT], rules.rows[rule, HEAD]
    item.head, item.anchor, item.anchor_end = head.head, head.anchor, head.anchor_end
    item.child = head.child if item.label == rules.pp else -1
    if kind == UNARY:
        item.start, item.end, item.sibling, item.flags = head.start, head.end, -1, head.flags & (STARTS_NP | ENDS_NP)
        return
    modifier, leftward = items[second], rules.rows[rule, LEFTWARD]
    left, right = (modifier, head) if leftward else (head, modifier)
    item.start, item.end, item.sibling = left.start, right.end, modifier.label
    item.flags = left.flags & STARTS_NP | right.flags & ENDS_NP | leftward * HAS_LEFT
    if kind == EXTEND and not leftward:
        item.flags |= head.flags & FIRST_ENDS_WELL
    elif ends_well(tokens, left.end):
        item.flags |= FIRST_ENDS_WELL
    if item.label == rules.pp and item.child < 0 and not leftward:
        item.child = modifier.head


@lean
def breaks_punctuation_rule(head: Any, modifier: Any, kind: int, tokens: np.ndarray) -> bool:
    if modifier.start > head.start:
        return follows_comma(tokens, modifier.start) and not ends_well(tokens, modifier.end)
    next_ends_well = head.flags & FIRST_ENDS_WELL != 0 if kind == EXTEND else ends_well(tokens, head.end)
    return follows_comma(tokens, head.start) and not next_ends_well


@lean
def mix(template: int, a: int, b: int, c: int, d: int) -> int:
    """A hash whose high bits are good."""
    key = template
    for part in (np.int64(a), np.int64(b), np.int64(c), np.int64(d)):
        key = (key ^ key >> 31) * 0x2545F4914F6CDD1D + int(part)
    return key * 0x2545F4914F6CDD1D & 0x7FFFFFFFFFFFFFFF
