"""The averaged perceptron (Collins 2002), where the right tree must win by a margin for each mistake."""

import numpy as np

from preptensor import progress
from preptensor.parsing.chart import hints
from preptensor.parsing.chart.derivations import Example, answers_of, derivation_score
from preptensor.parsing.chart.grammar import Grammar
from preptensor.parsing.chart.search import search_chart
from preptensor.parsing.perceptron.features import WEIGHT_BITS
from preptensor.parsing.perceptron.model import SEARCH, Perceptron
from preptensor.settings import TrainParser

# Chosen on development data.
LONGEST = 40  # longer sentences cost far more to parse than they teach
_STEP = 0.006
_WORDS = 400_000  # passes are as many as make this number of words, within these bounds:
_PASSES = (2, 10)


def train_weights(grammar: Grammar, examples: list[Example], settings: TrainParser) -> np.ndarray:
    words = sum(example.length for example in examples)
    passes = settings.passes or int(np.clip(round(_WORDS / words), *_PASSES))
    random = np.random.default_rng(settings.seed)
    order = np.concatenate([random.permutation(len(examples)) for _ in range(passes)])
    model = Perceptron(np.zeros(1 << WEIGHT_BITS, np.float32), 1.0, 0.0, settings.distance, settings.distance, True)
    sums = np.zeros_like(model.weights)  # of each change times how late it came, which gives the average
    with progress.bar("Training weights", len(order), "trees") as bar:
        for done, (tokens, right) in enumerate(examples[number] for number in order):
            costs = grammar.hints(_costs(Example(tokens, right), grammar))
            rival, _, (score,) = search_chart(model, grammar.rules, SEARCH, costs, tokens, np.array([0, len(tokens)]))
            if np.isinf(score) or score > derivation_score(model, grammar.rules, tokens, right) + 0.5:
                for weights, step in ((model.weights, _STEP), (sums, _STEP * done / len(order))):
                    for items, change in ((right, step), (rival, -step)):
                        derivation_score(model._replace(weights=weights, change=change), grammar.rules, tokens, items)
            bar.update()
    return model.weights - sums


def _costs(example: Example, grammar: Grammar) -> np.ndarray:
    """Hints of 1 for each wrong head and each wrong constituent, so that the search finds the worst rival."""
    costs = np.ones((example.length * (example.length + 1) // 2, hints.COLUMNS), np.float32)
    costs[:, [hints.IS_ITEM, hints.UNFINISHED]] = 0
    for places in answers_of(example.items, example.length, grammar):
        costs[places] = 0
    return costs
