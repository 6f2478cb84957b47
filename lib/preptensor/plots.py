"""Figures for notebooks and reports. Each function returns a Matplotlib figure."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from preptensor.counting.counts import Counts
from preptensor.errors import PreptensorError, needs_extra
from preptensor.model.model import Model

with needs_extra("plots"):
    from matplotlib import rc_context
    from matplotlib.colors import LogNorm
    from matplotlib.figure import Figure

FIGURE_1 = ("about", "before", "for", "in", "of")
_BLUE, _ORANGE = "#31688e", "#d9822b"

# A word with dollar signs is not a formula.
_plain_text = rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False})


def _figure(title: str, width: float = 7, height: float = 4) -> tuple[Figure, Any]:
    figure = Figure((width, height), layout="constrained")
    axes = figure.subplots()
    axes.set_title(title, loc="left")
    return figure, axes


@_plain_text
def slice_sizes(counts: Counts, n: int = 25) -> Figure:
    sizes = counts.slice_sizes().head(n)
    figure, axes = _figure(f"The {len(sizes)} largest slices")
    axes.bar(sizes.index, sizes["entries"], color=_BLUE, log=True)
    axes.tick_params("x", rotation=90)
    axes.set_ylabel("stored entries")
    return figure


@_plain_text
def heat_map(counts: Counts, preposition: str, n: int = 25) -> Figure:
    """The counts among the words of the slice's most associated pairs."""
    pairs = counts.top_pairs(preposition, 10 * n, by="association")
    words = list(dict.fromkeys(pairs[["word1", "word2"]].to_numpy().ravel()))[:n]
    if not words:
        raise PreptensorError(f"the slice of {preposition!r} is empty")
    ids = list(map(counts.words.index, words))
    figure, axes = _figure(f'Counts around "{preposition}"', 7, 6)
    image = axes.imshow(counts.slice(preposition)[ids][:, ids].toarray(), norm=LogNorm(vmin=1), cmap="viridis_r")
    axes.set_xticks(range(len(words)), words, rotation=90)
    axes.set_yticks(range(len(words)), words)
    figure.colorbar(image, label="count", shrink=0.7)
    return figure


@_plain_text
def compare(counts: Counts, first: str, second: str, n: int = 12) -> Figure:
    """The words that most prefer each of two prepositions to the other, as heads and as children."""
    rows = counts.contrast(first, second, n=n)
    figure = Figure((9, 6), layout="constrained")
    figure.suptitle(f'Words that prefer "{first}" (blue) or "{second}" (orange)')
    for axes, role in zip(figure.subplots(1, 2), ("head", "child"), strict=True):
        own = rows[rows["role"] == role]
        lead = own["log_ratio"].where(own["preposition"] == first.lower(), -own["log_ratio"]).sort_values()
        axes.barh(own["word"][lead.index], lead, color=np.where(lead > 0, _BLUE, _ORANGE))
        axes.set(title=f"as the {role}", xlabel="log2 of the ratio of the word's shares")
    return figure


@_plain_text
def profile(counts: Counts, word: str, n: int = 10) -> Figure:
    """The prepositions that follow a word, and those that govern it."""
    rows, figure = counts.profile(word, n=n), Figure((9, 4), layout="constrained")
    titles = {"head": f"{word} ...", "child": f"... {word}"}
    for axes, (role, title) in zip(figure.subplots(1, 2), titles.items(), strict=True):
        own = rows[rows["role"] == role][::-1]
        axes.barh(own["preposition"], own["count"], color=_BLUE)
        axes.set(title=title, xlabel="count")
    return figure


@_plain_text
def singular_values(counts: Counts, prepositions: Sequence[str] = FIGURE_1, n: int = 50) -> Figure:
    """Figure 1 of the paper."""
    figure, axes = _figure("Singular values of log(1 + slice)")
    for preposition in prepositions:
        values = counts.singular_values(preposition, n)
        axes.plot(np.arange(1, len(values) + 1), values, label=preposition)
    axes.set(xlabel="number", ylabel="share of the largest", ylim=(0, 1.02))
    axes.legend(frameon=False)
    return figure


@_plain_text
def convergence(model: Model) -> Figure:
    history = model.manifest["history"]
    measure = "fit" if "fit" in history[0] else "loss"
    figure, axes = _figure(f"Convergence, in {sum(step['seconds'] for step in history):.1f} s")
    axes.plot(range(1, len(history) + 1), [step[measure] for step in history], "o-", color=_BLUE)
    axes.set(xlabel="iteration", ylabel=measure)
    axes.locator_params("x", integer=True)
    return figure


@_plain_text
def preposition_map(model: Model, prepositions: Sequence[str] | None = None) -> Figure:
    """Centred cosines, with similar prepositions side by side."""
    from scipy.cluster.hierarchy import leaves_list, linkage

    centred = model.centred(prepositions or model.prepositions)
    names, vectors = list(centred), np.array(list(centred.values()))
    order = leaves_list(linkage(vectors, "average", "cosine", optimal_ordering=True))
    cosines = vectors[order] @ vectors[order].T
    np.fill_diagonal(cosines, np.nan)
    side, limit = 2.5 + 0.13 * len(names), np.nanquantile(np.abs(cosines), 0.995)
    figure, axes = _figure("How alike prepositions are", side + 1, side)
    image = axes.imshow(cosines, cmap="RdBu", vmin=-limit, vmax=limit)
    axes.set_xticks(range(len(names)), [names[i] for i in order], rotation=90, size=8)
    axes.set_yticks(range(len(names)), [names[i] for i in order], size=8)
    figure.colorbar(image, label="centred cosine", shrink=0.5, extend="both")
    return figure
