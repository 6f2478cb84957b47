import shutil

import numpy as np
import pytest

from oracles import dense_tensor, read_stored
from preptensor import Counts, PreptensorError, UnknownWordError


@pytest.fixture(params=["counts", "ordered_counts"])
def either(request):
    return request.getfixturevalue(request.param)


def test_slices_equal_the_stored_triples(either):
    slices = np.stack([either.slice(name).toarray() for name in either.slice_names], axis=2)
    assert np.array_equal(slices, dense_tensor(either))


def test_count_of_a_triple(either):
    triples = read_stored(either.path)[1]
    for i, j in [(0, 0), (0, 1), (1, 0), (7, 3), (140, 141)]:
        expected = triples.get(("of", i, j) if either.ordered else ("of", min(i, j), max(i, j)), 0)
        assert either.count(either.words[i], "OF", either.words[j]) == expected


def test_top_pairs(either):
    stored = sorted((n for key, n in read_stored(either.path)[1].items() if key[0] == "in"), reverse=True)
    top = either.top_pairs("in", 5)
    assert top["count"].tolist() == stored[:5]
    assert [either.count(row.word1, "in", row.word2) for row in top.itertuples()] == stored[:5]
    assert either.top_pairs("despite").empty


def test_association_finds_phrases_in_real_text(demo):
    pairs = Counts(demo / "counts").top_pairs("during", 5, by="association")
    assert {"world", "war"} in [{row.word1, row.word2} for row in pairs.itertuples()]


def test_association_leaves_a_pair_to_the_prepositions_that_it_is_special_to(demo):
    counts = Counts(demo / "counts")
    tops = {name: counts.top_pairs(name, by="association") for name in ("in", "of", "to", "by", "with", "for", "from")}
    having = [name for name, top in tops.items() if ((top["word1"] == "states") & (top["word2"] == "united")).any()]
    assert having == ["in"] and not any("the" in {*top["word1"], *top["word2"]} for top in tops.values())


def test_unknown_words_are_named(counts):
    with pytest.raises(UnknownWordError, match=r"'benaeth' is not in the counted prepositions.*beneath"):
        counts.slice("benaeth")
    with pytest.raises(UnknownWordError, match="'zebra' is not in the vocabulary"):
        counts.count("zebra", "of", "w1")


def test_a_slice_reads_only_its_partition_and_notices_damage(counts, tmp_path):
    shutil.copytree(counts.path, tmp_path / "copy")
    shutil.rmtree(tmp_path / "copy/triples/preposition=in")
    part = next((tmp_path / "copy/triples/preposition=to").iterdir())
    data = bytearray(part.read_bytes())
    data[200] ^= 0xFF
    part.write_bytes(data)
    copy = Counts(tmp_path / "copy")
    assert (copy.slice("of") != counts.slice("of")).nnz == 0
    with pytest.raises(PreptensorError, match="missing, cut short or changed"):
        copy.slice("in")
    with pytest.raises(PreptensorError, match="preposition=to"):
        copy.slice("to")
