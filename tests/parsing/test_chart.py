import random
from functools import cache

import numpy as np
import pytest

from generated import random_tree
from preptensor.parsing.chart import hints, sentence
from preptensor.parsing.chart.derivations import derivation_score, make_example
from preptensor.parsing.chart.items import BASE, EXTEND, LEAF, PROJECT, UNARY
from preptensor.parsing.chart.search import Search, search_chart
from preptensor.parsing.collins.counts import tabulate
from preptensor.parsing.collins.model import Collins
from preptensor.parsing.perceptron.model import Perceptron
from preptensor.parsing.training import prepare, train_model
from preptensor.settings import TrainParser

TREES = [random_tree(random.Random(seed), 2 + seed % 4) for seed in range(22)]


@cache
def random_model(method):
    treebank = prepare(TREES, settings := TrainParser(method=method))
    if method == "collins":
        return treebank, Collins(tabulate(*train_model(treebank, settings)), True)
    return treebank, Perceptron(
        np.random.default_rng(0).normal(0, 0.1, 1 << 22).astype("f4"), 1.0, 0.0, True, True, True
    )


def every_tree(grammar, tags, has_base_nps):
    """All trees as (label, start, end, how), found by trying every cut into children and every head child."""

    def cuts(start, end):
        if start == end:
            yield ()
        for middle in range(start + 1, end + 1):
            yield from ((first, *rest) for first in trees(start, middle) for rest in cuts(middle, end))

    @cache
    def trees(start, end):
        found = [(tags[start], start, end, LEAF)] * (end - start == 1) + [("NPB", start, end, BASE)] * has_base_nps
        for children in ((a, *b) for m in range(start + 1, end) for a in trees(start, m) for b in cuts(m, end)):
            for head, child in enumerate(children):
                for parent in ("NP", "NPB", "VP", "PP"):
                    rules = {n: (int(n < head), child[0], c[0], parent) for n, c in enumerate(children) if n != head}
                    if all(rule in grammar.binary for rule in rules.values()):
                        found.append((parent, start, end, (children, head, rules)))
        return found + [
            (rule[-1], start, end, (tree, rule)) for tree in found for rule in grammar.unary if rule[0] == tree[0]
        ]

    return trees(0, len(tags))


def add_steps(tree, steps):
    _, start, end, how = tree
    if how in (LEAF, BASE):
        steps.append((how, start, end, None))
    elif len(how) == 2:
        steps.append((UNARY, add_steps(how[0], steps), -1, how[1]))
    else:
        children, head, rules = how
        made, kind = [add_steps(child, steps) for child in children], PROJECT
        for other in sorted(rules, key=lambda n: (n < head, abs(n - head))):
            steps.append((kind, made[head], made[other], rules[other]))
            made[head], kind = len(steps) - 1, EXTEND
    return len(steps) - 1


def hinted(items, grammar, spans, phrases, length):
    """The hints that a derivation collects, by their definition."""
    rows = iter(spans)
    row = {(start, start + size): next(rows) for size in range(1, length + 1) for start in range(length - size + 1)}
    extended = {item["first"] for item in items if item["kind"] == EXTEND}
    root = items[-1]["head"]
    total = row[root, root + 1][hints.IS_ROOT]
    for number, item in enumerate(items):
        own = row[item["start"], item["end"]]
        if item["kind"] == UNARY:
            total += own[grammar.unary_columns[item["rule"]]]
            continue
        total += own[hints.IS_ITEM]
        if item["kind"] != LEAF:
            total += own[hints.UNFINISHED if number in extended else grammar.label_columns[item["label"]]]
        if item["kind"] >= PROJECT:
            head, word, child = item["head"], items[item["second"]]["head"], items[item["second"]]["child"]
            between = row[min(head, word), max(head, word) + 1]
            total += between[hints.FIRST_MODIFIES if word < head else hints.LAST_MODIFIES]
            total += phrases[word, head, child] if child >= 0 else 0
    return total


@pytest.mark.parametrize("method", ["collins", "learned"])
@pytest.mark.parametrize("number", [0, 1, 2, 4, 5, 6, 9, 10, 13, 14, 17, 18, 21])
def test_the_search_equals_exhaustive_enumeration(method, number):
    (grammar, _, _, examples), model = random_model(method)
    tags, tokens = [leaf.label for leaf in TREES[number].leaves() if leaf.label != ","], examples[number].tokens.copy()
    length, numbers = len(tags), np.random.default_rng(number)
    tokens[:length, sentence.PHRASE_HINTS] = np.arange(length) * length**2
    phrases = numbers.standard_normal((length,) * 3, np.float32)
    spans = numbers.standard_normal((length * (length + 1) // 2, hints.COLUMNS), np.float32)

    def score(items):
        return derivation_score(model, grammar.rules, tokens, items) + hinted(items, grammar, spans, phrases, length)

    scores = []
    for tree in every_tree(grammar, tags, method == "collins"):
        add_steps(tree, steps := [])
        scores.append(score(make_example(grammar, steps, tokens).items))
    search = Search(beam=1000, splits=9, margin=1e3, slack=1e3, longest_base_np=9 * (method == "collins"))
    given = grammar.hints(spans, phrases.ravel())
    items, _, (best,) = search_chart(model, grammar.rules, search, given, tokens, np.array([0, len(tokens)]))
    assert len(scores) > 1
    assert best == pytest.approx(max(scores), abs=1e-3)
    assert score(items) == pytest.approx(best, abs=1e-3)


def test_without_distance_the_perceptron_sees_no_commas():
    (grammar, _, _, examples), model = random_model("learned")
    tokens, items = next(example for example in examples if example.tokens[:, sentence.COMMAS].any())
    bare = tokens.copy()
    bare[:, [sentence.MARKS, sentence.COMMAS]] = 0
    for sees in (True, False):
        own = model._replace(sees_distance=sees, sees_lengths=sees)
        assert len({derivation_score(own, grammar.rules, rows, items) for rows in (tokens, bare)}) == 1 + sees
