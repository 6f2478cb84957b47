"""From a Wikipedia excerpt to something that a person can judge."""

import preptensor
from preptensor.samples import WIKIPEDIA, gensim_sample
from preptensor.storage.folder import Folder
from preptensor.storage.paths import PathLike

_SHOWN = ("of", "in", "between", "during", "against", "by")


def run_demo(output: PathLike) -> str:
    folder = Folder(output)
    counts = preptensor.count(gensim_sample(WIKIPEDIA), folder / "counts")
    model = preptensor.decompose(counts, folder / "model", rank=100)
    totals = counts.manifest["totals"]
    lines = ["", f"{totals['tokens']:,} tokens of Wikipedia gave {totals['entries']:,} distinct triples.", ""]
    for preposition in _SHOWN:
        pairs = counts.top_pairs(preposition, 5, by="association")
        lines.append(f"{preposition:<8} pairs:   {', '.join(pairs.word1 + '+' + pairs.word2)}")
        lines.append(f"{'':<8} nearest: {', '.join(word for word, _ in model.similar(preposition, 5))}")
    return "\n".join([*lines, "", f"Try: preptensor similar war --model {folder / 'model'}"])
