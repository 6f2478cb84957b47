"""A grammar with its weights or frequencies: from tagged tokens to derivations."""

import numpy as np

from preptensor.learning.parts import Parts
from preptensor.parsing.chart import Search, search_chart
from preptensor.parsing.collins import tabulate
from preptensor.parsing.grammar import Grammar
from preptensor.parsing.scores import MEMO, Scorer

# Chosen on development data. Scores are in units of the training cost, or of log probability.
LEARNED_SEARCH = Search(beam=3, splits=5, margin=3.0, hope=1.5, bonus=0.5, cost=0.0, gold=np.zeros((0, 0), np.int64))
COLLINS_SEARCH = LEARNED_SEARCH._replace(beam=24, splits=12, margin=9.0, hope=0.0, bonus=0.0)
NO_TENSOR = np.zeros((0, 0, 0), np.float32)


class ParsingModel:
    def __init__(self, parts: Parts) -> None:
        self.grammar = Grammar(*parts["grammar"])
        self.learned, self.words, self.distance = "weights" in parts, parts["words"], parts["distance"]
        self.weights = np.array(parts.get("weights", []), np.float32)
        self.frequencies = tabulate(parts.get("keys", np.zeros(0, np.int64)), parts.get("counts", np.zeros(0)))
        self.search = LEARNED_SEARCH if self.learned else COLLINS_SEARCH

    def scorer(self, tokens: np.ndarray, tensor: np.ndarray = NO_TENSOR) -> Scorer:
        memo = np.zeros(1 << min(14, (24 * len(tokens) ** 2).bit_length()), MEMO)
        model = (self.grammar.rules, self.learned, self.distance, self.weights, self.frequencies)
        return Scorer(*model, tokens, tensor, memo, 0.0)

    def derive(self, tokens: np.ndarray, tensor: np.ndarray = NO_TENSOR) -> np.ndarray:
        """The best derivation. A wider beam is tried before settling for pieces."""
        scorer = self.scorer(tokens, tensor)
        steps, score = search_chart(scorer, self.search)
        if np.isinf(score):
            wider = self.search._replace(beam=2 * self.search.beam, splits=len(tokens), margin=3 * self.search.margin)
            steps, score = search_chart(scorer, wider)
        return steps
