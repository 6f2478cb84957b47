"""Damage is named before it can reach an answer, and the same command mends it."""

import json
import shutil

import numpy as np
import pytest

import preptensor
from preptensor import PreptensorError
from preptensor.cli import main


def flip_a_bit(path, share=0.6):
    data = bytearray(path.read_bytes())
    data[int(share * len(data))] ^= 1
    path.write_bytes(data)


def use_model(folder):
    model = preptensor.Model(folder)
    return model.join("w1", "w2"), model.paraphraser


def test_every_file_of_a_model(counts, model, tmp_path):
    folder = shutil.copytree(model.path, tmp_path / "model")
    for name in [*model.manifest["files"], "manifest.json"]:
        flip_a_bit(folder / name)
        with pytest.raises(PreptensorError, match=name):
            use_model(folder)
        assert main(["info", str(folder)]) == 1
        assert np.array_equal(preptensor.decompose(counts, folder, rank=12, iterations=8).vectors, model.vectors)


@pytest.mark.parametrize("content", [b"", b"\0" * 500, b'{"producer": "prep'])
def test_an_emptied_manifest(counts, model, tmp_path, content):
    folder = shutil.copytree(model.path, tmp_path / "model")
    (folder / "manifest.json").write_bytes(content)
    with pytest.raises(PreptensorError, match=r"manifest\.json is damaged"):
        preptensor.Model(folder)
    with pytest.raises(PreptensorError, match="from another command"):
        preptensor.decompose(counts, folder, rank=3)
    assert np.array_equal(preptensor.decompose(counts, folder, rank=12, iterations=8).vectors, model.vectors)


def test_an_edited_manifest_is_no_licence_to_overwrite(counts, model, tmp_path):
    folder = shutil.copytree(model.path, tmp_path / "model")
    (folder / "manifest.json").write_text(json.dumps(model.manifest | {"note": "mine"}))
    with pytest.raises(PreptensorError, match="from another command"):
        preptensor.decompose(counts, folder, rank=3)


@pytest.mark.parametrize("share", [0.01, 0.6, 0.99])
def test_a_parquet_part(spark, corpus, counts, tmp_path, share):
    folder = shutil.copytree(counts.path, tmp_path / "counts")
    flip_a_bit(next(folder.glob("triples/preposition=of/*")), share)
    assert main(["export", "--counts", str(folder), "--output", str(tmp_path / "x.tns")]) == 1
    assert not (tmp_path / "x.tns").exists()
    assert (preptensor.count(corpus, folder, tokenized=True).slice("of") != counts.slice("of")).nnz == 0


def test_every_file_of_a_parser(parser, tmp_path):
    for file in [parser / "manifest.json", *parser.glob("part-*")]:
        folder = shutil.copytree(parser, tmp_path / file.name)
        flip_a_bit(folder / file.name)
        with pytest.raises(PreptensorError, match=file.name):
            preptensor.Parser(folder)
