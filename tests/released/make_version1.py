"""Makes version1.tar.xz: a tiny folder of every kind, and what the release answered from each.

It is run once, with commit 972b923 first on PYTHONPATH and tests/ after it:  python make_version1.py FOLDER
"""

import json
import sys
import tarfile
from pathlib import Path

import planted
import preptensor
from released.answers import answers

folder = Path(sys.argv[1])
folder.mkdir()
texts = {
    "corpus.txt": planted.sentences(400, 0),
    "train.txt": planted.sentences(200, 1, error_rate=0.15),
    "train.rrr": planted.rrr_lines(60, 3),
    "train.mrg": planted.treebank_lines(60, 0),
}
for name, lines in texts.items():
    (folder / name).write_text("\n".join(lines) + "\n")
corpus, counts, model = folder / "corpus.txt", folder / "counts", folder / "model"
preptensor.count(corpus, counts)
preptensor.count(corpus, folder / "bare-counts", contexts=False, ordered=True)
preptensor.decompose(counts, model, rank=8)
preptensor.decompose(counts, folder / "weighted", rank=8, method="weighted")
preptensor.train_baseline(corpus, folder / "word2vec", rank=8, iterations=1)
preptensor.train_corrector(model, folder / "train.txt", folder / "corrector", counts)
preptensor.train_attacher(model, folder / "train.rrr", folder / "attacher", counts)
for method in ("learned", "collins"):
    preptensor.train_parser(folder / "train.mrg", folder / method, method=method)
preptensor.evaluate_parser(folder / "learned", folder / "train.mrg", folder / "report")
preptensor.parse_corpus(folder / "learned", corpus, folder / "parses")
preptensor.correct_corpus(folder / "corrector", corpus, folder / "suggestions")
(folder / "answers.json").write_text(json.dumps(answers(folder)))
with tarfile.open(Path(__file__).with_name("version1.tar.xz"), "w:xz") as archive:
    archive.add(folder, ".")
