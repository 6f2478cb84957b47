"""word2vec CBOW, through gensim."""

import tempfile
import time
from typing import Any

import numpy as np

from preptensor.corpus.extraction import read_corpus
from preptensor.decomposition.fitting import History, record_step
from preptensor.errors import PreptensorError, needs_extra
from preptensor.machine import cores
from preptensor.settings import Baseline
from preptensor.storage.inputs import InputFile
from preptensor.storage.outputs import Claim
from preptensor.text.tokens import tokenized_text

with needs_extra("gensim"):
    from gensim.models import Word2Vec
    from gensim.models.callbacks import CallbackAny2Vec


class _Progress(CallbackAny2Vec):
    def __init__(self) -> None:
        self.history: History = []

    def on_epoch_begin(self, model: Any) -> None:
        self._began = time.perf_counter()
        model.running_training_loss = 0.0

    def on_epoch_end(self, model: Any) -> None:
        loss = model.get_latest_training_loss() / model.corpus_total_words
        record_step(self.history, "pass", model.epochs, "loss", loss, time.perf_counter() - self._began)


def train(sources: list[InputFile], settings: Baseline, claim: Claim) -> tuple[list, list, np.ndarray, History]:
    model = Word2Vec(
        vector_size=settings.rank,
        window=settings.window,
        negative=settings.negative,
        sample=settings.sample,
        epochs=settings.iterations,
        min_count=settings.min_count,
        max_final_vocab=settings.max_vocab or None,
        seed=settings.seed,
        workers=cores(),
    )
    progress = _Progress()
    # gensim uses every core fully only when it reads a file of tokens itself.
    with tempfile.NamedTemporaryFile(suffix=".txt") as tokens:
        for text in read_corpus(sources, settings):
            tokens.write(tokenized_text(text, settings.tokenized))
        tokens.flush()
        model.build_vocab(corpus_file=tokens.name)
        if not len(model.wv):
            raise PreptensorError(f"no word occurs {settings.min_count} times; lower --min-count or add text")
        totals = {"total_words": model.corpus_total_words, "epochs": model.epochs}
        model.train(corpus_file=tokens.name, compute_loss=True, callbacks=[progress], **totals)
    words = model.wv.index_to_key
    return words, model.wv.expandos["count"].tolist(), model.wv.vectors, progress.history
