import numpy as np
import pyarrow as pa
import pytest
from gensim.models import KeyedVectors

from oracles import dense_tensor
from preptensor.cli import main


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin", "vectors.txt.gz"])
def test_gensim_loads_the_vectors(model, tmp_path, name):
    assert main(["export", "--model", model.path, "--output", str(tmp_path / name)]) == 0
    loaded = KeyedVectors.load_word2vec_format(tmp_path / name, binary=name.endswith("bin"))
    assert loaded.index_to_key == list(model.words)
    assert np.allclose(loaded.vectors, model.vectors, atol=1e-6)


@pytest.mark.parametrize("log", [False, True])
def test_tns_holds_the_whole_tensor(counts, tmp_path, log):
    assert main(["export", "--counts", counts.path, "--output", str(tmp_path / "x.tns"), *["--log"] * log]) == 0
    rows = np.loadtxt(tmp_path / "x.tns")
    found = np.zeros(counts.shape)
    np.add.at(found, tuple(rows[:, :3].astype(int).T - 1), rows[:, 3])
    assert np.allclose(found, np.log1p(dense_tensor(counts)) if log else dense_tensor(counts))


def test_an_existing_file_is_kept(model, tmp_path, capsys):
    (tmp_path / "mine").write_text("mine")
    assert main(["export", "--model", model.path, "--output", str(tmp_path / "mine")]) == 1
    assert "already exists" in capsys.readouterr().err
    assert (tmp_path / "mine").read_text() == "mine"


def test_the_extension_decides_the_compression(model, tmp_path, capsys):
    for name in ("v", "v.zst"):
        assert main(["export", "--model", model.path, "--output", str(tmp_path / name)]) == 0
    assert pa.input_stream(tmp_path / "v.zst", "zstd").read() == (tmp_path / "v").read_bytes()
    assert main(["export", "--model", model.path, "--output", str(tmp_path / "v.lz4")]) == 1
    assert "kinds of compression" in capsys.readouterr().err
