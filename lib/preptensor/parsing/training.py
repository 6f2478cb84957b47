"""Estimating either model from trees."""

from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np

from preptensor import progress
from preptensor.errors import PreptensorError
from preptensor.jit import kernel
from preptensor.learning.parts import Parts
from preptensor.machine import cores
from preptensor.parsing import items as columns
from preptensor.parsing.chart import search_chart
from preptensor.parsing.collins import observed_keys
from preptensor.parsing.features import WEIGHT_BITS
from preptensor.parsing.grammar import Grammar, named_steps
from preptensor.parsing.items import EXTEND, ITEM, PROJECT, UNARY
from preptensor.parsing.model import ParsingModel
from preptensor.parsing.scores import Scorer, derivation_score, fill_items
from preptensor.parsing.trees import Tree
from preptensor.settings import TrainParser

# Chosen on development data cut from the training sets.
_STEP = 0.006
_BATCH = 12  # sentences that are parsed at once with the same weights, whatever the number of cores
_LONGEST = 40  # longer sentences cost far more to parse than they teach
_WORDS = 550_000  # passes are as many as make this number of words, within these bounds:
_PASSES = (2, 10)
_COLLINS_LONGEST = 250


class Example(NamedTuple):
    tokens: np.ndarray
    steps: np.ndarray
    items: np.ndarray


def train_model(trees: list[Tree], settings: TrainParser) -> Parts:
    learned = settings.method == "learned"
    derivations = [named_steps(tree, flat=not learned) for tree in trees]
    grammar = Grammar.of(trees, derivations)
    examples = []
    for tree, derivation in zip(trees, derivations, strict=True):
        tokens, steps = grammar.encode(tree.leaves(), settings.words), grammar.numbered(derivation)
        if steps is not None and len(tokens) - columns.PADDING <= (_LONGEST if learned else _COLLINS_LONGEST):
            examples.append(Example(tokens, steps, np.zeros(len(steps), ITEM)))
            fill_items(steps, examples[-1].items, grammar.rules, tokens)
    if not examples:
        raise PreptensorError(f"the treebank has no tree of 1 to {_LONGEST} words to learn from")
    parts: Parts = {"grammar": [grammar.labels, grammar.binary, grammar.unary]}
    parts |= {"words": settings.words, "distance": settings.distance}
    if learned:
        return parts | {
            "weights": _learn(ParsingModel(parts | {"weights": np.zeros(1 << WEIGHT_BITS)}), examples, settings)
        }
    keys = np.concatenate([observed_keys(example.items, example.tokens, settings.distance) for example in examples])
    keys, counts = np.unique(keys, return_counts=True)
    return parts | {"keys": keys, "counts": counts.astype(np.float32)}


def _mark_gold(example: Example) -> np.ndarray:
    """Note each word's head in the tokens, and return the labels of each span."""
    items = example.items
    joins = items[items["kind"] >= PROJECT]
    example.tokens[items["head"][joins["second"]], columns.GOLD_HEAD] = joins["head"]
    finished = np.delete(items, joins["first"][joins["kind"] == EXTEND])
    finished = finished[finished["kind"] >= UNARY]
    labels = np.zeros((len(example.tokens),) * 2, np.int64)
    np.bitwise_or.at(labels, (finished["start"], finished["end"]), 1 << finished["label"].astype(np.int64) % 63)
    return labels


@kernel
def _update(scorer: Scorer, sums: np.ndarray, share: float, gold: np.ndarray, rival: np.ndarray, score: float) -> None:
    """If the `rival` derivation has the higher `score`, move the weights toward `gold`, and `sums` by that `share`."""
    room = np.empty(max(len(gold), len(rival)), ITEM)
    if np.isinf(score) or score > derivation_score(scorer, gold, room) + 0.5:
        for weights, size in ((scorer.weights, _STEP), (sums, _STEP * share)):
            for steps, change in ((gold, size), (rival, -size)):
                derivation_score(Scorer(*(scorer[:3] + (weights,) + scorer[4:-1] + (change,))), steps, room)  # noqa: RUF005


def _learn(model: ParsingModel, examples: list[Example], settings: TrainParser) -> np.ndarray:
    """The averaged perceptron (Collins 2002), where the right tree must win by a margin for each mistake."""
    sizes = np.array([len(example.tokens) - columns.PADDING for example in examples])
    passes = settings.passes or int(np.clip(round(_WORDS / sizes.sum()), *_PASSES))
    random, sums = np.random.default_rng(settings.seed), np.zeros_like(model.weights)
    searches = [model.search._replace(bonus=0.0, cost=1.0, gold=_mark_gold(example)) for example in examples]

    def rival(number: int) -> tuple:
        scorer = model.scorer(examples[number].tokens)
        return scorer, examples[number].steps, *search_chart(scorer, searches[number])

    batches = []
    for _ in range(passes):
        # Sentences of like length share a batch, so that no core waits long for another.
        order = np.argsort(sizes + random.uniform(0, 12, len(sizes)))[::-1]
        groups = np.array_split(order, -(-len(order) // _BATCH))
        batches += [groups[number] for number in random.permutation(len(groups))]
    with progress.bar("Training", len(batches), "batches") as bar, ThreadPoolExecutor(cores()) as pool:
        for done, batch in enumerate(batches):
            for scorer, *derivations in list(pool.map(rival, batch)):
                _update(scorer, sums, done / len(batches), *derivations)
            bar.update()
    return model.weights - sums
