import shutil

import planted
from preptensor import reproduce
from preptensor.samples import gensim_sample

QUICK = """[decompose]\nrank = 8\nvalues = "log"\nvectors = "factors"\n[baseline]\nrank = 8\niterations = 1
[evaluate]\nsystem = "paper"\n[train-parser]\nmethod = "collins"\n"""


def test_the_page_is_made_from_the_data_at_hand_and_steps_are_skipped(spark, language, tmp_path, capsys):
    data = tmp_path / "data"
    for folder in ("corpus", "attachment/rrr", "selection", "treebanks/craft"):
        (data / folder).mkdir(parents=True)
    shutil.copy(gensim_sample("lee_background.cor"), data / "corpus")
    copies = {"corpus.txt": "corpus", "train.rrr": "attachment/rrr/training", "test.rrr": "attachment/rrr/test"}
    copies |= {"train.txt": "selection/CLC_FCE.txt", "test.txt": "selection/CoNLL.txt"}
    for source, target in copies.items():
        shutil.copy(language / source, data / target)
    for seed, part in enumerate(["train", "dev"]):
        (data / "treebanks/craft" / part).write_text("\n".join(planted.treebank_lines(50, seed)))
    (tmp_path / "quick.toml").write_text(QUICK)

    arguments = (data, tmp_path / "out", tmp_path / "quick.toml", 1)
    reproduce(*arguments)
    page = (tmp_path / "out/report.html").read_text()
    assert all(f"Table {number}:" in page for number in (1, 3, 4, 5)) and "Table 7" not in page
    assert "craft, 1996 model, own tags" in page
    assert page.count('src="data:image/png') == 2 and "http" not in page.replace("base64", "").split("<img")[0]
    assert "Leaving out what needs" in capsys.readouterr().err
    reproduce(*arguments)
    assert "Training" not in capsys.readouterr().err
    assert (tmp_path / "out/report.html").read_text() == page
