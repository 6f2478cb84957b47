"""Folders that commit 972b923 made still open, give the same answers, and are never taken for current."""

import json
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest

import preptensor
from preptensor import PreptensorError
from preptensor.cli import main
from released.answers import answers


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("version1")
    shutil.unpack_archive(Path(__file__).with_name("version1.tar.xz"), folder, filter=tarfile.data_filter)
    return folder


def test_the_answers_are_those_of_the_release(released):
    assert answers(released, without_judge=["none"]) == json.loads((released / "answers.json").read_text())
    assert len(pd.read_parquet(released / "parses/trees")) == 400


def test_every_kind_is_said_to_be_older(released, capsys):
    folders = [path.parent for path in released.glob("*/manifest.json")]
    assert len(folders) == 12
    for folder in folders:
        assert main(["info", str(folder)]) == 0
        assert "made by an older method" in capsys.readouterr().out


def test_an_older_result_is_neither_up_to_date_nor_overwritten(released):
    before = (released / "model/vectors.npy").read_bytes()
    with pytest.raises(PreptensorError, match=r"older method \(revision 1"):
        preptensor.decompose(released / "counts", released / "model", rank=8)
    assert (released / "model/vectors.npy").read_bytes() == before


def test_older_counts_serve_new_models(released, tmp_path):
    assert preptensor.decompose(released / "counts", tmp_path, rank=8).join("depends", "thinga")[0][0] == "on"


@pytest.mark.parametrize("name", ["vectors.npy", "vocabulary.parquet"])
def test_damage_that_shows_without_checksums_is_named(released, tmp_path, name):
    copy = shutil.copytree(released / "model", tmp_path / "model")
    with open(copy / name, "r+b") as file:
        file.seek(12 if name.endswith("npy") else -20, 0 if name.endswith("npy") else 2)
        file.write(b"((((\xff" * 4)
    with pytest.raises(PreptensorError, match=f"{name} is missing, cut short or changed"):
        preptensor.Model(copy)


def test_older_counts_answer_questions_as_far_as_they_can(released):
    counts, text = preptensor.Counts(released / "counts"), (released / "corpus.txt").read_text()
    assert counts.profile("depends").iloc[0][["preposition", "count"]].tolist() == ["on", text.count("depends on")]
    lines = counts.concordance("depends", "on", n=None)
    assert len(lines) == text.count("depends on") and lines["left"].str.endswith("depends").all()
    with pytest.raises(PreptensorError, match="count again"):
        preptensor.Counts(released / "bare-counts").profile("depends")
