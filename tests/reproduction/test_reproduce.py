import shutil

import pytest

import planted
from preptensor import PreptensorError, reproduce
from preptensor.reproduction.steps import CORRECTION_TESTS, LEARNERS, Steps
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


@pytest.mark.full_judge
def test_the_trained_corrector_outlasts_a_failure_to_score_it(tmp_path, capsys):
    data = tmp_path / "data"
    (data / LEARNERS).mkdir(parents=True)
    correction = "A 2 3|||R:PREP|||on|||REQUIRED|||-NONE-|||0"
    essays = "".join(f"S It depends of the {number} people in the room .\n{correction}\n\n" for number in range(16))
    for level in "ABC":
        (data / LEARNERS / f"{level}.train.m2").write_text(essays)
    steps, test = Steps(data, tmp_path / "out", tmp_path / "unused.toml", 1), data / CORRECTION_TESTS["CoNLL"]

    test.write_text("")
    with pytest.raises(PreptensorError, match="CoNLL"):
        steps.correction_by_judge("trained")
    assert "Asking the judge" in capsys.readouterr().err

    test.write_text("It depends (of*/on) the weather .\n")
    assert steps.correction_by_judge("trained").metrics["f1"] == 1
    assert "Asking the judge" not in capsys.readouterr().err
