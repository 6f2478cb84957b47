"""The bottom-up chart search, with a beam, for the best tree without crossing dependencies."""

from typing import NamedTuple

import numpy as np

from preptensor.jit import inlined, kernel, lean
from preptensor.parsing import scores
from preptensor.parsing.items import (
    BASE,
    EXTEND,
    GOLD_HEAD,
    HAS_LEFT,
    ITEM,
    LEAF,
    PADDING,
    PARENT,
    PROJECT,
    UNARY,
    breaks_punctuation_rule,
    grow_item,
    start_item,
)
from preptensor.parsing.scores import Scorer

LONGEST_BASE_NP = 10


class Search(NamedTuple):
    beam: int  # items kept for a span, and as many again that end in a unary rule
    splits: int  # places tried for cutting a span in two: those whose halves have the best items
    margin: float  # an item is dropped if it is this far below its span's best
    hope: float  # two items are not joined if a rule would have to add more than this to bring them into the beam
    bonus: float  # what each constituent gains, since training against wrong ones leaves too few
    cost: float  # in training: what each wrong head and each wrong constituent gains
    gold: np.ndarray  # in training: [start, end] has a bit set for each right label


class _Beam(NamedTuple):
    """A stretch of the chart's items. The item after its end is where candidates are made."""

    first: int
    size: int
    best: float
    floor: float  # a candidate must beat this


@lean
def _offer(items: np.ndarray, beam: _Beam, search: Search) -> _Beam:
    first, size = beam.first, beam.size
    new = items[first + search.beam]
    if new.rank <= beam.floor:
        return beam
    state = np.int64(new.kind == UNARY) << 4 | new.flags
    if new.kind == UNARY:
        new.head_label = -1  # nothing more is added to it
    for part in (new.label, new.head_label, new.sibling, new.child, new.head, new.anchor):
        state = state * 1021 + part
    new.state = state * 1021 + new.anchor_end
    place = worst = first + size
    for other in range(first, first + size):
        if items[other].state == new.state:
            place = other
        if other == first or items[other].rank < items[worst].rank:
            worst = other
    if place < first + size and items[place].rank >= new.rank:
        return beam
    if place == first + search.beam:
        place = worst
    items[place] = new
    size, best = max(size, place - first + 1), max(beam.best, np.float64(new.rank))
    floor = best - search.margin
    if size == search.beam:
        lowest = np.inf
        for other in range(first, first + size):
            lowest = min(lowest, items[other].rank)
        floor = max(floor, lowest)
    return _Beam(first, size, best, floor)


@inlined
def _label_gain(search: Search, start: int, end: int, label: int) -> float:
    return search.cost if search.cost and not search.gold[start, end] >> label % 63 & 1 else search.bonus


@lean
def _join(scorer: Scorer, search: Search, items: np.ndarray, beam: _Beam, heads: tuple, modifiers: tuple) -> _Beam:
    """Offer every way for one of `modifiers` to modify one of `heads`. Each is a range of the chart."""
    rules, tokens = scorer.rules, scorer.tokens
    leftward = np.int64(items[modifiers[0]].start < items[heads[0]].start)
    for first in range(heads[0], heads[1]):
        head = items[first]
        for second in range(modifiers[0], modifiers[1]):
            modifier = items[second]
            if head.rank + modifier.closed + 2 * search.hope <= beam.floor:
                continue
            shared = np.nan
            for kind in (PROJECT, EXTEND):
                if kind == EXTEND and (head.kind < PROJECT or (head.flags & HAS_LEFT and not leftward)):
                    continue
                label, score = (head.head_label, head.open) if kind == EXTEND else (head.label, head.closed)
                row = np.uint64((leftward * rules.labels + label) * rules.labels + modifier.label)
                for rule in range(rules.binary_starts[row], rules.binary_starts[row + np.uint64(1)]):
                    parent = rules.rows[rule, PARENT]
                    if kind == EXTEND and parent != head.label:
                        continue
                    if np.isnan(shared):
                        shared = modifier.closed + scores.pair_score(scorer, head, modifier)
                        shared += search.cost * (tokens[modifier.head, GOLD_HEAD] != head.head)
                    if score + shared + search.hope <= beam.floor:
                        break
                    if not scorer.learned and breaks_punctuation_rule(head, modifier, kind, tokens):
                        break
                    total = score + shared + scores.rule_score(scorer, head, modifier, kind, rule)
                    if total + search.hope / 2 <= beam.floor:
                        continue
                    new = items[beam.first + search.beam]
                    grow_item(new, items, (np.int64(kind), first, second, np.int64(rule)), rules, tokens)
                    beam = _offer_finished(scorer, search, items, beam, total)
    return beam


@lean
def _offer_finished(scorer: Scorer, search: Search, items: np.ndarray, beam: _Beam, score: float) -> _Beam:
    new = items[beam.first + search.beam]
    new.open = new.rank = score
    if scorer.learned:
        gain = 0.0 if new.kind == LEAF else _label_gain(search, new.start, new.end, new.label)
        new.closed = score + scores.closing_score(scorer, new) + gain
        new.rank = max(new.open, new.closed)
    else:
        new.sibling = -1  # this model does not look at it, so it need not keep items apart
    return _offer(items, beam, search)


@lean
def _prune(items: np.ndarray, first: int, last: int, floor: float) -> int:
    for place in range(last - 1, first - 1, -1):
        if items[place].rank < floor:
            last -= 1
            items[place] = items[last]
    return last


@lean
def _add_unaries(scorer: Scorer, search: Search, items: np.ndarray, beam: _Beam) -> tuple[int, float]:
    """Returns where the span's items end, and their best rank."""
    rules = scorer.rules
    last = _prune(items, beam.first, beam.first + beam.size, beam.best - search.margin)
    above = _Beam(last, 0, beam.best, beam.best - search.margin)
    for place in range(beam.first, last):
        child = items[place]
        if not scorer.learned:
            child.closed = child.open + scores.closing_score(scorer, child)
        for rule in range(rules.unary_starts[child.label], rules.unary_starts[child.label + 1]):
            score = child.closed + scores.unary_score(scorer, child, rule)
            score += _label_gain(search, child.start, child.end, rules.rows[rule, PARENT])
            if score > above.floor:
                new = items[last + search.beam]
                grow_item(new, items, (np.int64(UNARY), place, np.int64(-1), np.int64(rule)), rules, scorer.tokens)
                new.open = new.closed = new.rank = score
                above = _offer(items, above, search)
    return last + above.size, above.best


@lean
def _fill_chart(scorer: Scorer, search: Search, items: np.ndarray, cells: np.ndarray, bests: np.ndarray) -> None:
    """cells[start, end] is the range of a span's items, and bests[start, end] their best rank."""
    length, used = len(scorer.tokens) - PADDING, 0
    for size in range(1, length + 1):
        for start in range(length - size + 1):
            end, beam = start + size, _Beam(used, 0, -np.inf, -np.inf)
            for kind in (LEAF, BASE):
                if size == 1 if kind == LEAF else not scorer.learned and size <= LONGEST_BASE_NP:
                    start_item(items[used + search.beam], kind, start, end, scorer.rules, scorer.tokens)
                    score = scores.base_np_score(scorer, start, end) if kind == BASE else 0.0
                    beam = _offer_finished(scorer, search, items, beam, score)
            promise = bests[len(bests) - 1]  # no span starts there, so the row is free
            for split in range(start + 1, end):
                promise[split] = bests[start, split] + bests[split, end]
            for _ in range(min(search.splits, size - 1)):
                split = start + 1
                for other in range(start + 2, end):
                    split = other if promise[other] > promise[split] else split
                if promise[split] + 2 * search.hope <= beam.floor:
                    break
                promise[split] = -np.inf
                left = (cells[start, split, 0], cells[start, split, 1])
                right = (cells[split, end, 0], cells[split, end, 1])
                beam = _join(scorer, search, items, beam, left, right)
                beam = _join(scorer, search, items, beam, right, left)
            cells[start, end, 0] = used
            used, bests[start, end] = _add_unaries(scorer, search, items, beam)
            cells[start, end, 1] = used


@lean
def _best_item(scorer: Scorer, items: np.ndarray, first: int, last: int) -> tuple[int, float]:
    best, highest = first, -np.inf
    for place in range(first, last):
        total = items[place].closed + scores.root_score(scorer, items[place])
        if total > highest:
            best, highest = place, total
    return best, highest


@lean
def _write_steps(items: np.ndarray, place: int, steps: np.ndarray, waiting: np.ndarray, size: int) -> int:
    """Append the derivation of the item at `place` in reverse, and return the new size."""
    waiting[size], end = place, size + 1
    while size < end:
        item = items[waiting[size]]
        steps[size, 0], steps[size, 1], steps[size, 2], steps[size, 3] = item.kind, item.first, item.second, item.rule
        for column in range(1, 1 + (item.kind >= UNARY) + (item.kind > UNARY)):
            waiting[end], steps[size, column], end = steps[size, column], end, end + 1
        size += 1
    return size


@kernel
def _search(scorer: Scorer, search: Search, room: tuple) -> tuple[int, float]:
    items, cells, bests, steps, waiting = room
    _fill_chart(scorer, search, items, cells, bests)
    length, start, size, score = len(scorer.tokens) - PADDING, 0, 0, 0.0
    while start < length:
        end = length
        while cells[start, end, 0] == cells[start, end, 1]:
            end -= 1
        root, score = _best_item(scorer, items, cells[start, end, 0], cells[start, end, 1])
        score = score if end - start == length else -np.inf
        start, size = end, _write_steps(items, root, steps, waiting, size)
    return size, score


def search_chart(scorer: Scorer, search: Search) -> tuple[np.ndarray, float]:
    """The best derivation and its score. If no item covers the sentence: those of a few pieces, and minus infinity."""
    length = len(scorer.tokens) - PADDING
    items = np.empty((length * (length + 1) // 2 + 1) * (2 * search.beam + 1), ITEM)
    cells, steps = np.zeros((length + 1, length + 1, 2), np.int64), np.empty((4 * length, 4), np.int64)
    size, score = _search(
        scorer, search, (items, cells, np.empty(cells.shape[:2]), steps, np.empty(4 * length, np.int64))
    )
    steps = steps[:size][::-1].copy()
    for column, kind in ((1, UNARY), (2, PROJECT)):
        steps[steps[:, 0] >= kind, column] = size - 1 - steps[steps[:, 0] >= kind, column]
    return steps, score
