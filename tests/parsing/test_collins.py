import math
import os
from pathlib import Path

import numpy as np
import pytest
from numba import njit

from preptensor import read_treebank
from preptensor.parsing.chart.derivations import derivation_score
from preptensor.parsing.chart.hints import uniform_row
from preptensor.parsing.chart.items import ITEM
from preptensor.parsing.chart.search import search_chart
from preptensor.parsing.collins.counts import tabulate
from preptensor.parsing.collins.model import SEARCH, Collins, distance
from preptensor.parsing.training import prepare, train_model
from preptensor.parsing.trees.tree import Tree
from preptensor.parsing.trees.treebank import parse_trees
from preptensor.settings import TrainParser

SETTINGS = TrainParser(method="collins")
HE_LEFT = "(NP (PRP he)) (VP (VBD left) (NP (NN town)))"


def right_and_found(trees, asked=slice(None)):
    """For some of the training trees: the score of each, and of what the search finds for its sentence."""
    treebank = prepare(trees, SETTINGS)
    model, grammar = Collins(tabulate(*train_model(treebank, SETTINGS)), True), treebank.grammar
    examples = [example for example in treebank.examples[asked] if example and example.length <= 40]
    tokens = [example.tokens for example in examples]
    rows = np.vstack(tokens), np.cumsum([0, *map(len, tokens)])
    found = search_chart(model, grammar.rules, SEARCH, grammar.hints(uniform_row(0)), *rows).scores
    return np.array([derivation_score(model, grammar.rules, *example) for example in examples]), found


@pytest.mark.parametrize(
    ("tree", "is_allowed"),
    [
        (f"(S (PP (IN In) (NP (CD 1990))) (, ,) {HE_LEFT} (. .))", True),
        ("(S (NP (NP (NNP Lee)) (, ,) (NP (DT a) (NN baker)) (, ,)) (VP (VBD left)) (. .))", True),
        ("(S (NP (NP (NNP Lee)) (, ,) (NP (DT a) (NN baker))) (VP (VBD left)) (. .))", False),
    ],
)
def test_the_punctuation_rule(tree, is_allowed):
    (right,), (found,) = right_and_found(list(parse_trees(tree)))
    assert right == (pytest.approx(found, abs=1e-4) if is_allowed else -np.inf)


@pytest.mark.skipif("PREPTENSOR_DATA" not in os.environ, reason="needs a real treebank")
def test_real_trees_are_reachable_and_the_search_seldom_misses():
    trees = read_treebank(Path(os.environ["PREPTENSOR_DATA"], "treebanks/wsj-sample/train"))
    right, found = right_and_found(trees, slice(None, None, 10))
    assert np.isinf(right).mean() < 0.04  # the paper has 4% of commas
    assert np.mean(right > found + 1e-3) < 0.02


def test_the_backed_off_estimate_worked_by_hand():
    text = "(SQ (PRP he) (VBZ runs)) (SQ (PRP he) (VBZ eats)) (FRAG (PRP it) (VBZ runs)) (FRAG (PRP we) (VBZ sits))"
    (score,), _ = right_and_found(list(parse_trees(text)), slice(1))

    def backed_off(*levels):
        estimate = 0
        for seen, total in levels:
            weight = total / (total + 1)
            estimate = weight * seen / total + (1 - weight) * estimate
        return estimate

    # Three levels without words; then one word, pooled: (2 + 1) of (2 + 2); then both.
    dependency = backed_off((2, 4), (2, 4), (2, 4), (3, 4), (1, 1))
    # Of the 8 words, 2 head an SQ; of the 4 VBZ, 2; and "runs" once in two. It is counted at one level only.
    root = backed_off((2, 8), (2, 4), (2, 4), (1, 2))
    gap = backed_off((4, 4), (4, 4), (4, 4), (4, 4), (1, 1))
    no_unaries = backed_off((4, 4), (4, 4), (4, 4), (2, 2)) ** 2 * backed_off((2, 2), (2, 2), (2, 2), (1, 1))
    assert math.exp(score) == pytest.approx(dependency * root * gap * no_unaries, rel=1e-3)


def test_the_distance_questions():
    sentence = Tree("S", [Tree(tag, word="x") for tag in ["NN", ",", "VBZ", ",", "NN", "NN", "IN"]])
    tokens = prepare([sentence], SETTINGS).examples[0].tokens
    words = np.zeros(4, ITEM)
    words["head"], words["anchor"], words["anchor_end"] = (0, 1, 3, 4), (0, 1, 2, 4), (1, 2, 4, 5)
    ask = njit(lambda tokens, words, m, h, measured: distance(tokens, words[m], words[h], measured))
    precedes, adjacent, verb, comma, after_first, before_second = 1, 2, 4, 8, 32, 64
    assert ask(tokens, words, 0, 2, True) == precedes + verb + 2 * comma + after_first + before_second
    assert ask(tokens, words, 3, 2, True) == adjacent
    assert ask(tokens, words, 3, 1, True) == comma + after_first
    assert ask(tokens, words, 0, 2, False) == precedes
