import math
import random
from functools import cache

import numpy as np
import pytest

from generated import random_tree
from preptensor.parsing import items
from preptensor.parsing.chart import search_chart
from preptensor.parsing.grammar import named_steps
from preptensor.parsing.items import BASE, EXTEND, ITEM, LEAF, PROJECT, UNARY
from preptensor.parsing.model import ParsingModel
from preptensor.parsing.scores import derivation_score
from preptensor.parsing.training import train_model
from preptensor.parsing.treebank import parse_trees
from preptensor.parsing.trees import Tree
from preptensor.settings import TrainParser


@cache
def random_model(method):
    trees = [random_tree(random.Random(seed), 2 + seed % 4) for seed in range(22)]
    parts = train_model(trees, TrainParser(method=method, passes=1))
    if method == "learned":
        parts["weights"] = np.random.default_rng(0).normal(0, 0.1, len(parts["weights"]))
    return ParsingModel(parts), [tree.leaves() for tree in trees]


def every_tree(model, tags, commas):
    """All trees as (label, start, end, how), found by trying every cut into children and every head child."""
    grammar = model.grammar

    def cuts(start, end):
        if start == end:
            yield ()
        for middle in range(start + 1, end + 1):
            yield from ((first, *rest) for first in trees(start, middle) for rest in cuts(middle, end))

    @cache
    def trees(start, end):
        found = [(tags[start], start, end, LEAF)] * (end - start == 1) + [("NPB", start, end, BASE)] * (
            not model.learned
        )
        for children in ((a, *b) for m in range(start + 1, end) for a in trees(start, m) for b in cuts(m, end)):
            if not model.learned and any(c[1] in commas and c[2] not in {*commas, len(tags)} for c in children[1:]):
                continue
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


@pytest.mark.parametrize("method", ["collins", "learned"])
@pytest.mark.parametrize("number", [0, 1, 2, 4, 5, 6, 9, 10, 13, 14, 17, 18, 21])
def test_the_search_equals_exhaustive_enumeration(method, number):
    model, sentences = random_model(method)
    sentence = sentences[number]
    tags = [token.label for token in sentence if token.label != ","]
    commas = {sum(t.label != "," for t in sentence[:n]) for n, token in enumerate(sentence) if token.label == ","}
    tokens = model.grammar.encode(sentence, words=True)
    tokens[: len(tags), items.TENSOR_ROW] = range(len(tags))
    scorer = model.scorer(tokens, np.random.default_rng(number).standard_normal((len(tags),) * 3, np.float32))
    scores, room = [], np.zeros(20, ITEM)
    for tree in every_tree(model, tags, commas):
        add_steps(tree, steps := [])
        scores.append(derivation_score(scorer, model.grammar.numbered(steps), room))
    steps, score = search_chart(scorer, model.search._replace(beam=1000, splits=9, margin=1e3, hope=1e3, bonus=0.0))
    assert len(scores) > 1
    assert score == pytest.approx(max(scores), abs=1e-3)
    assert derivation_score(scorer, steps, room) == pytest.approx(score, abs=1e-3)


def test_the_backed_off_estimate_worked_by_hand():
    text = "(S (PRP he) (VBZ runs)) (S (PRP he) (VBZ eats)) (FRAG (PRP it) (VBZ runs)) (FRAG (PRP we) (VBZ sits))"
    trees = list(parse_trees(text.replace("(S ", "(SQ ")))
    model = ParsingModel(train_model(trees, TrainParser(method="collins")))
    steps = model.grammar.numbered(named_steps(trees[0], flat=True))
    score = derivation_score(model.scorer(model.grammar.encode(trees[0].leaves(), True)), steps, np.zeros(9, ITEM))
    # Tags alone: 2/4. One word: (2 + 1) of (2 + 2), weighted 4/5. Both words: 1 of 1, weighted 1/2.
    dependency = 1 / 2 * 1 + 1 / 2 * (4 / 5 * 3 / 4 + 1 / 5 * 2 / 4)
    # "runs" heads an SQ once in two, and so does VBZ. The gap and the lack of unary rules are certain.
    assert math.exp(score) == pytest.approx(dependency * 1 / 2, rel=0.01)


def test_the_distance_questions():
    from numba import njit

    from preptensor.parsing.collins import distance

    model, _ = random_model("collins")
    tokens = model.grammar.encode([Tree(tag, word="x") for tag in ["NN", ",", "VBZ", ",", "NN", "NN", "IN"]], True)
    words = np.zeros(4, ITEM)
    words["head"], words["anchor"], words["anchor_end"] = (0, 1, 3, 4), (0, 1, 2, 4), (1, 2, 4, 5)
    ask = njit(lambda tokens, words, m, h, measured: distance(tokens, words[m], words[h], measured))
    precedes, adjacent, verb, comma, after_first, before_second = 1, 2, 4, 8, 32, 64
    assert ask(tokens, words, 0, 2, True) == precedes + verb + 2 * comma + after_first + before_second
    assert ask(tokens, words, 3, 2, True) == adjacent
    assert ask(tokens, words, 3, 1, True) == comma + after_first
    assert ask(tokens, words, 0, 2, False) == precedes
