"""What a corpus says about the preposition that a context calls for."""

from functools import partial

import numpy as np

from preptensor.counting.codes import REACH
from preptensor.learning.network import Network, Shape, train_network
from preptensor.learning.parts import Parts
from preptensor.learning.surroundings import Surroundings
from preptensor.learning.tables import Pattern, build_tables, look_up
from preptensor.learning.tokens import Tokens
from preptensor.model.model import Model
from preptensor.selection.decisions import Choices

# Each pattern has its weight in the estimate from counts alone. All was chosen on FCE.
_PATTERNS = {
    Pattern(((-1,),)): 0.3,
    Pattern(((-1,),), stemmed=True): 0.4,
    Pattern(((1,),)): 0.6,
    Pattern(((-2,),), stemmed=True): 0.25,
    Pattern(((-3,),), stemmed=True): 0.2,
    Pattern(((2,),)): 0.3,
    Pattern(((3,),)): 0.2,
    Pattern(((-2, -1),), stemmed=True): 0.3,
    Pattern(((1, 2),)): 0.4,
    Pattern(((-1, 1),), stemmed=True): 0.3,
    Pattern(((-1, 2),), stemmed=True): 0.15,
    Pattern(((-2, 1),), stemmed=True): 0.1,
    Pattern(((1, 2, 3),), min_count=2): 0.1,
    Pattern(((-2, -1, 1),), stemmed=True, min_count=2): 0.1,
}
_SMOOTHING = 3
_AXES = {-4: 32, -3: 56, -2: 96, -1: 192, 1: 160, 2: 96, 3: 56, 4: 32}  # of the vector at each place
_PROFILE_AXES, _PROFILE_SMOOTHING = 32, 30  # the first of those axes
_SHAPE = Shape(hidden=(384, 160), passes=1, batch=512, rate=2.5e-3, decay=0.002)
_EXAMPLES = 4_000_000


def _labels(tokens: Tokens, choices: Choices) -> np.ndarray:
    return choices.numbers(tokens.words[: tokens.boundary]).astype(np.int16)


def count_evidence(tokens: Tokens, choices: Choices, corpus: Surroundings) -> Parts:
    """The parts that need no vectors."""
    labels, stems, seen = _labels(tokens, choices), tokens.stems(), corpus.at((1,))
    frequencies = np.ones(len(choices))
    frequencies[labels[labels >= 0]] += np.bincount(seen.prepositions, seen.counts, len(labels))[labels >= 0]
    parts = {"words": tokens.words, "choices": choices.words, "stems": stems, "prior": frequencies / frequencies.sum()}
    return parts | {"tables": build_tables(list(_PATTERNS), corpus, labels, stems)}


def learn_evidence(tokens: Tokens, choices: Choices, corpus: Surroundings, model: Model, seed: int) -> Parts:
    """Also a network that predicts the preposition from the vectors around it."""
    parts, contexts = count_evidence(tokens, choices, corpus), corpus.contexts(seed)
    labels = _labels(tokens, choices)[contexts[:, REACH]]
    contexts, labels = contexts[labels >= 0], labels[labels >= 0]
    vectors = np.hstack([_profiles(parts), tokens.vectors(model, max(_AXES.values()) - _PROFILE_AXES)])
    shape = _SHAPE._replace(passes=min(3, _EXAMPLES / len(labels)))
    network = train_network(partial(_rows, vectors, contexts), labels, len(choices), shape, seed)
    return parts | {"vectors": vectors, "network": network.layers}


def _profiles(parts: Parts) -> np.ndarray:
    """Which prepositions each token comes before and after, on a few axes. Word vectors say little of that."""
    prior, everyone = parts["prior"].astype(np.float32), np.arange(len(parts["words"]))
    ratios = []
    for pattern, table in list(zip(_PATTERNS, parts["tables"], strict=True))[1:3]:
        counts = look_up(table, [parts["stems"] if pattern.stemmed else everyone], len(prior))
        shares = (counts + _PROFILE_SMOOTHING * prior) / (counts.sum(axis=1, keepdims=True) + _PROFILE_SMOOTHING)
        ratios.append(np.log(shares / prior + 0.05) * prior**0.15)
    profiles = np.hstack(ratios)
    axes = np.linalg.svd(profiles[:5000], full_matrices=False)[2][:_PROFILE_AXES].T
    return np.pad(profiles @ axes, [(0, 0), (0, _PROFILE_AXES - axes.shape[1])]).astype(np.float32)


def _rows(vectors: np.ndarray, contexts: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    chosen = contexts[numbers]
    return np.hstack([vectors[chosen[:, REACH + place], :axes] for place, axes in _AXES.items()])


def log_softmax(scores: np.ndarray) -> np.ndarray:
    shifted = scores - scores.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


def from_network(parts: Parts, contexts: np.ndarray) -> np.ndarray:
    """The log probability of each choice in each context."""
    return log_softmax(Network(parts["network"]).logits(partial(_rows, parts["vectors"], contexts), len(contexts)))


def from_counts(parts: Parts, contexts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Log probabilities of each choice: from all patterns together, and by pattern; and each pattern's total."""
    prior = parts["prior"].astype(np.float32)
    logs = np.empty((len(_PATTERNS), len(contexts), len(prior)), np.float32)
    totals = np.empty(logs.shape[:2], np.float32)
    for number, (pattern, table) in enumerate(zip(_PATTERNS, parts["tables"], strict=True)):
        columns = [contexts[:, REACH + place] for place in pattern.places[0]]
        counts = look_up(table, [parts["stems"][c] if pattern.stemmed else c for c in columns], len(prior))
        totals[number] = counts.sum(axis=1)
        np.log((counts + _SMOOTHING * prior) / (totals[number, :, None] + _SMOOTHING), out=logs[number])
    weights = np.array(list(_PATTERNS.values()), np.float32)
    return log_softmax(np.tensordot(weights, logs, 1) + (1 - weights.sum()) * np.log(prior)), logs, totals
