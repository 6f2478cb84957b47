import pytest

import preptensor
from preptensor import PreptensorError
from preptensor.attachment.data import Instance, read_instances
from preptensor.cli import main

BELINKOV = {
    "heads.words": ["saw elephant", "cup", "he ate pie"],
    "heads.pos": ["1\t-1", "-1", "-1\t1\t-1"],
    "heads.next.pos": ["DT", "", "\tDT\tIN"],
    "preps.words": ["with", "of", "at"],
    "children.words": ["telescope", "tea", "noon"],
    "labels": ["1", "1", "2"],
    "nheads": ["2", "1", "3"],
}


def write_belinkov(folder, start="", end="\n", **changes):
    for name, lines in (BELINKOV | changes).items():
        (folder / f"pp.{name}").write_bytes((start + end.join(lines) + end).encode())
    return folder / "pp"


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n"), ("", "\n\n")])
def test_belinkovs_files(tmp_path, start, end):
    assert [instance[:6] for instance in read_instances(write_belinkov(tmp_path, start, end))] == [
        (["saw", "elephant"], [True, False], ["DT", ""], "with", "telescope", 0),
        (["cup"], [False], [""], "of", "tea", 0),
        (["he", "ate", "pie"], [False, True, False], ["", "DT", "IN"], "at", "noon", 1),
    ]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"labels": ["1", "1"]}, r"pp.labels has 2 lines, but .*pp.heads.words has 3"),
        ({"labels": ["1", "2", "2"]}, "pp.labels, line 2: expected 1 to 1, not '2'"),
        ({"labels": ["0", "1", "2"]}, "pp.labels, line 1"),
        ({"nheads": ["2", "1", "4"]}, "pp.nheads, line 3"),
        ({"heads.pos": ["1", "-1", "1 1 1"]}, "pp.heads.pos, line 1"),
        ({"heads.next.pos": ["DT"]}, "pp.heads.next.pos has fewer lines"),
    ],
)
def test_malformed_files_are_named(tmp_path, changes, cause):
    with pytest.raises(PreptensorError, match=cause):
        read_instances(write_belinkov(tmp_path, **changes))


def test_the_rrr_format(tmp_path):
    (tmp_path / "rrr").write_text("\n7 join board as director V\n")
    expected = Instance(["join", "board"], [True, False], ["?", "?"], "as", "director", 0, 2)
    assert read_instances(tmp_path / "rrr") == [expected]
    (tmp_path / "rrr").write_text("7 join board as director V\n8 join board as director X\n")
    with pytest.raises(PreptensorError, match="rrr, line 2"):
        read_instances(tmp_path / "rrr")


@pytest.mark.parametrize(
    ("system", "counts"), [("paper", None), ("best", None), ("best", "counts"), ("best", "contexts")]
)
def test_the_planted_rule_is_learnt(language, tmp_path, system, counts):
    lines = (language / "test.rrr").read_text() + "0 deals cup betwixt thinga N\n0 deals cup with thinga N\n"
    (tmp_path / "test").write_text(lines)
    paths = [language / "model", language / "train.rrr", tmp_path / "test", tmp_path / "report"]
    report = preptensor.evaluate_attachment(*paths, counts=counts and language / counts, system=system)
    metrics, errors = report.metrics, report.errors()
    assert metrics["instances"] == 102
    assert metrics["accuracy"] == pytest.approx(1 - len(errors) / 102)
    assert set(errors["line"]) - {101} == {102}
    assert metrics["unknown_prepositions"] == {"betwixt": 1}
    nearest = metrics["systems"]["nearest head"]
    assert nearest["accuracy"] == pytest.approx(lines.count(" N\n") / 102)
    assert nearest["paired_test"]["p_value"] < 0.01


def test_other_vectors_and_the_ablation(language, tmp_path):
    (tmp_path / "blind.txt").write_text("cup 1 0\nneed 1 0\n")
    paths = [language / "model", language / "train.rrr", language / "test.rrr", tmp_path / "report"]
    options = {"compare": [tmp_path / "blind.txt"], "config": "conf/paper.toml", "ablation": True}
    systems = preptensor.evaluate_attachment(*paths, **options).metrics["systems"]
    assert len(systems) == 11
    assert systems[str(tmp_path / "blind.txt")]["paired_test"]["difference"] > 0.3
    assert systems["without child vector"]["accuracy"] > 0.95


def test_a_saved_attacher_and_the_model_alone(language, tmp_path, capsys):
    preptensor.train_attacher(language / "model", language / "train.rrr", tmp_path, language / "counts")
    for source in (["--attacher", str(tmp_path)], ["--model", str(language / "model")]):
        for phrase, head in [("on the thinga", "depends"), ("Of thingb.", "cup")]:
            assert main(["attach", phrase, "--heads", "depends", "cup/N", *source]) == 0
            lines = [line.split() for line in capsys.readouterr().out.splitlines()]
            assert lines[0][0] == head
            assert sum(float(line[1]) for line in lines) == pytest.approx(1, abs=0.002)
        assert main(["attach", "betwixt thinga", "--heads", "cup", *source]) == 1
        assert "'betwixt' is not in" in capsys.readouterr().err
