"""Our selection system: boosted trees weigh the corpus's evidence for each likely correction."""

from typing import Any, NamedTuple

import numpy as np

from preptensor.counting.codes import REACH
from preptensor.counting.counts import Counts
from preptensor.learning.sources import Sources
from preptensor.learning.surroundings import Contexts, surroundings_of
from preptensor.learning.tokens import Tokens
from preptensor.learning.trees import Trees, train_trees
from preptensor.selection import evidence
from preptensor.selection.confusion import confusion_table
from preptensor.selection.data import Annotated
from preptensor.selection.decisions import Choices, Decisions
from preptensor.selection.evidence import CountEvidence, NetworkEvidence
from preptensor.selection.text import Text
from preptensor.storage.parts import StoredParts

# Chosen on FCE.
_OPTIONS = 4
_ROUNDS = 700
_FOLDS = 5
_UNTRAINED_ODDS = 0.15  # of an error, where no corrections were seen: low, so that it is cautious
_UNTRAINED_TRUST = 0.55
_PLACES_TRUST = 0.8  # without the wording, fewer patterns add up to smaller margins
_BATCH = 8192


class Weighing(NamedTuple):
    """What was learnt from corrected text."""

    trees: str
    confusion: np.ndarray


class Trained(NamedTuple):
    learnt: NetworkEvidence
    weighing: Weighing


class Ranker:
    """Unless it is `trained`, it works from the counts alone."""

    def __init__(self, counted: CountEvidence, trained: Trained | None = None) -> None:
        self.counted, self.trained = counted, trained
        self.tokens, self.choices = Tokens(counted.words), Choices(counted.choices)
        self._trees = Trees(trained.weighing.trees) if trained else None

    def parts(self) -> dict[str, Any]:
        assert self.trained
        return self.counted._asdict() | self.trained.learnt._asdict() | self.trained.weighing._asdict()

    def corrections(self, text: Text) -> tuple[np.ndarray, np.ndarray]:
        """A few other choices for each preposition that is a choice itself, and the probability of each."""
        usable, written = self.choices.number(text.written)
        contexts = text.contexts(self.tokens, REACH)[usable]
        batches = [slice(start, start + _BATCH) for start in range(0, max(1, len(written)), _BATCH)]
        options, odds = map(np.vstack, zip(*(self._odds(contexts[b], written[b]) for b in batches), strict=True))
        return options, odds / (1 + odds.sum(axis=1, keepdims=True))

    def _odds(self, contexts: np.ndarray, written: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if self._trees and self.trained:
            options, features = _features(
                self.counted, self.trained.learnt, contexts, written, self.trained.weighing.confusion
            )
            return options, np.exp(self._trees.logits(features)).reshape(options.shape)
        logs = evidence.from_counts(self.counted, contexts)[0]
        options = _best_others(logs, written)
        margins = np.take_along_axis(logs, options, 1) - np.take_along_axis(logs, written[:, None], 1)
        trust = _UNTRAINED_TRUST if evidence.has_wording(self.counted) else _PLACES_TRUST
        # A writer who errs tends to reach for a common preposition.
        return options, _UNTRAINED_ODDS * self.counted.prior[written, None] * np.exp(trust * margins)

    def decide(self, text: Text, confidence: float) -> Decisions:
        options, probabilities = self.corrections(text)
        best = probabilities.max(axis=1)
        chosen = options[np.arange(len(best)), probabilities.argmax(axis=1)]
        return self.choices.decisions(text, chosen, best, best >= confidence)


def _best_others(scores: np.ndarray, written: np.ndarray) -> np.ndarray:
    scores = np.where(np.arange(scores.shape[1]) == written[:, None], -np.inf, scores)
    return np.argsort(-scores, axis=1)[:, : min(_OPTIONS, scores.shape[1] - 1)]


def _features(
    counted: CountEvidence, learnt: NetworkEvidence, contexts: np.ndarray, written: np.ndarray, confusion: np.ndarray
) -> tuple:
    """The options of each instance, and a row for each option. Of the words, only the neighbours' ranks are features,
    so that the trees carry over to other writers and topics."""
    network = evidence.from_network(learnt, contexts)
    by_counts, patterns, totals = evidence.from_counts(counted, contexts)
    both, prior = evidence.log_softmax(0.7 * network + 0.3 * by_counts), np.log(counted.prior)
    confused = np.log(confusion)[written]
    channel = evidence.log_softmax(0.8 * both + confused - 0.7 * prior)
    options, rows = _best_others(channel, written), np.arange(len(written))[:, None]
    columns = []
    for logs in (network, by_counts, both, channel, confused, np.broadcast_to(prior, both.shape), *patterns):
        new, old = logs[rows, options], logs[rows, written[:, None]]
        columns += [new, old, new - old]
    columns += [*totals[:, :, None], -(np.exp(both) * both).sum(axis=1, keepdims=True), both.max(axis=1, keepdims=True)]
    columns += [np.arange(options.shape[1]), (both > both[rows, written[:, None]]).sum(axis=1, keepdims=True)]
    columns += [np.log1p(contexts[:, [REACH + side]]) for side in (-1, 1)]  # how common the neighbours are
    features = np.stack(np.broadcast_arrays(*columns), axis=2, dtype=np.float32, casting="unsafe")
    return options, features.reshape(options.size, len(columns))


def from_parts(stored: StoredParts) -> Ranker:
    return Ranker(stored.record(CountEvidence), Trained(stored.record(NetworkEvidence), stored.record(Weighing)))


def from_counts(counts: Counts) -> Ranker:
    tokens = Tokens.of(counts)
    return Ranker(evidence.count_evidence(tokens, Choices.of(counts.prepositions), surroundings_of(counts, tokens)))


def fit(training: Annotated, sources: Sources, seed: int) -> Ranker:
    source = sources.counts or sources.model
    tokens, choices = Tokens.of(source), Choices.of(source.prepositions)
    usable, written, gold = choices.examples(training)
    contexts = training.text.contexts(tokens, REACH)[usable]
    if sources.counts:
        corpus = surroundings_of(sources.counts, tokens)
    else:  # half of the corrected text stands in for a corpus, and the trees learn on the rest
        half = len(gold) // 2
        corrected = contexts[:half].copy()
        corrected[:, REACH] = tokens.ids(choices.words)[gold[:half]]
        corpus = Contexts(corrected)
        contexts, written, gold = contexts[half:], written[half:], gold[half:]
    counted = evidence.count_evidence(tokens, choices, corpus)
    learnt = evidence.network_evidence(counted, corpus, sources.model, seed)
    return Ranker(counted, Trained(learnt, _fit_weighing(counted, learnt, contexts, written, gold, seed)))


def _fit_weighing(
    counted: CountEvidence,
    learnt: NetworkEvidence,
    contexts: np.ndarray,
    written: np.ndarray,
    gold: np.ndarray,
    seed: int,
) -> Weighing:
    size, folds = len(counted.choices), np.arange(len(gold)) * _FOLDS // len(gold)
    features, labels = [], []
    for held_out in (folds == fold for fold in np.unique(folds)):
        # An instance's own correction stays out of the confusion table that it is shown.
        confusion = confusion_table(written[~held_out], gold[~held_out], size)
        options, rows = _features(counted, learnt, contexts[held_out], written[held_out], confusion)
        features.append(rows)
        labels.append((options == gold[held_out, None]).ravel())
    right = np.concatenate(labels)
    trees = train_trees(np.vstack(features), right, _ROUNDS, seed, num_leaves=31, learning_rate=0.03, extra_trees=True)
    return Weighing(trees.text, confusion_table(written, gold, size))
