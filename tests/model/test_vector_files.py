import numpy as np
import pytest
from gensim.models import KeyedVectors

from preptensor import Model, PreptensorError, export_vectors
from reading import CASES

WORDS = ["of", "café", "#", "1", "nan", '"']
VECTORS = np.random.default_rng(0).standard_normal((len(WORDS), 5)).astype("f4")


@pytest.mark.parametrize("name", ["v.txt", "v.bin", "glove.txt", "v.bin.gz"])
def test_files_that_gensim_wrote(tmp_path, name):
    written = KeyedVectors(5)
    written.add_vectors(WORDS, VECTORS)
    written.save_word2vec_format(tmp_path / name, binary="bin" in name, write_header="glove" not in name)
    model = Model(tmp_path / name)
    assert (list(model.words), model.prepositions) == (WORDS, ["of"])
    assert np.array_equal(model.vectors, VECTORS)


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r", " \n\n"])
@pytest.mark.parametrize("header", [[], ["3 2"]])
def test_text_as_people_save_it(tmp_path, end, header):
    (tmp_path / "v").write_bytes(
        ("\ufeff" + end.join([*header, "a 1 2", ". . . 0.5 -1e-1", "cafe\u0301\t3\t4"])).encode()
    )
    model = Model(tmp_path / "v")
    assert np.allclose([model["a"], model[". . ."], model["Café"]], [[1, 2], [0.5, -0.1], [3, 4]])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "holds no vectors"),
        (b"3 2\na 1 2\n", "cut off"),
        (b"2 2\na \x00\x00\x80?\x00\x00\x80?\nb \x00", "cut off"),
        (b"a 1 2\nb 1\n", "line 2: expected a word and 2 numbers"),
        (b"a 1.0 2.0\nb 1.0 2.0 3.0\n", "line 2"),
        (b"a 1 nan\n", "'a' is not finite"),
        (b"caf\xe9 1 2\n", "not UTF-8"),
        ((CASES / "fasttext.bin").read_bytes(), "fastText model; use the .vec"),
    ],
)
def test_bad_files(tmp_path, content, cause):
    (tmp_path / "v").write_bytes(content)
    with pytest.raises(PreptensorError, match=cause):
        Model(tmp_path / "v")


def test_a_binary_file_whose_first_bytes_look_like_text(tmp_path):
    (tmp_path / "v").write_bytes(b"1 2\na " + (data := b"7\n\x80?\0\0\x80?"))
    assert Model(tmp_path / "v").vectors.tobytes() == data


def test_a_word_cut_inside_a_character_is_reported(capsys):
    model = Model(CASES / "cut-word.bin")
    oracle = KeyedVectors.load_word2vec_format(CASES / "cut-word.bin", binary=True, unicode_errors="backslashreplace")
    assert list(model.words) == oracle.index_to_key and np.array_equal(model.vectors, oracle.vectors)
    assert "1 word(s)" in capsys.readouterr().err


@pytest.mark.parametrize("binary", [False, True])
def test_words_come_out_as_they_went_in(tmp_path, binary):
    header, _, rest = (CASES / "invisible.vec").read_text().partition("\n")
    assert header == "20 5"
    (tmp_path / "in").write_text(f"22 5\n{rest}’s 1 1 1 1 1\n's 2 2 2 2 2\n")
    export_vectors(tmp_path / "in", tmp_path / "out", binary)
    before, after = KeyedVectors.load_word2vec_format(tmp_path / "in"), Model(tmp_path / "out")
    assert list(after.words) == before.index_to_key and np.allclose(after.vectors, before.vectors)
    assert (after["’s"][0], after["'s"][0]) == (1, 2)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"2 3\na 0,1 0,2 0,3\nb 0,1 0,2 0,3\n", "line 2: expected a word and 3 numbers"),
        (b"1 2\n" + b"a " + bytes(8) + b"\nb " + bytes(8), "holds more"),
    ],
)
def test_a_file_is_never_half_understood(tmp_path, content, cause):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(PreptensorError, match=cause):
        Model(tmp_path / "vectors")
