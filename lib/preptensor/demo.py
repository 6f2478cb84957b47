"""From a Wikipedia excerpt to something that a person can judge."""

import preptensor
from preptensor.samples import WIKIPEDIA, gensim_sample
from preptensor.storage.files import PathLike
from preptensor.storage.folder import Folder

_SHOWN = ("of", "in", "between", "during", "against", "by")


def run_demo(output: PathLike) -> None:
    folder = Folder(output)
    counts = preptensor.count(gensim_sample(WIKIPEDIA), folder / "counts", prepositions="attachment")
    model = preptensor.decompose(counts, folder / "model", rank=100)
    totals = counts.manifest["totals"]
    print(f"\n{totals['tokens']:,} tokens of Wikipedia gave {totals['entries']:,} distinct triples.\n")
    for preposition in _SHOWN:
        pairs = counts.top_pairs(preposition, 5, by="association")
        print(f"{preposition:<8} pairs:   {', '.join(pairs.word1 + '+' + pairs.word2)}")
        print(f"{'':<8} nearest: {', '.join(word for word, _ in model.similar(preposition, 5))}")
    print(f"\nTry: preptensor similar war --model {folder / 'model'}")
