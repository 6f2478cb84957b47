"""Counts from parses. The expected relations are model-labelled."""

import json
from collections import Counter

import pandas as pd
import pytest

import preptensor
from oracles import read_stored
from preptensor import PreptensorError
from preptensor.counting import job
from preptensor.parsing.trees.dependencies import prepositional_phrases, to_dependencies
from preptensor.samples import gensim_sample
from processes import run

NEWS = gensim_sample("lee_background.cor")
SENTENCES = {
    "The bridge was built by the Romans.": "built _object bridge, built by romans",
    "She has been waiting for the bus.": "waiting _subject she, waiting for bus",
    "He walked out of the room because of the noise.": "walked _subject he, walked out room, walked because noise",
    "They carried out the plan.": "carried _subject they, carried _object plan, carried out plan",
    "John's well-known book sold for $5 million.": (
        "book _possessor john, book _adjective well-known, sold _subject book, sold for million"
    ),
    "We saw pictures of cats and dogs.": (
        "saw _subject we, saw _object pictures, pictures of cats, pictures of dogs, cats _and dogs"
    ),
    "People went back to town.": "went _subject people, went back people, went to town",
    "Nobody wanted to leave quickly.": "wanted _subject nobody, wanted _complement leave, leave _adverb quickly",
}


def in_words(counts, leave_out=("_next", "_second", "_none", "_determiner")):
    vocabulary, triples = read_stored(counts.path)
    return {f"{vocabulary[i][0]} {k} {vocabulary[j][0]}": n for (k, i, j), n in triples.items() if k not in leave_out}


def test_relations_between_content_words(spark, tmp_path):
    (tmp_path / "text").write_text("\n".join([*SENTENCES] * 2))
    counts = preptensor.count(tmp_path / "text", tmp_path / "out", syntax=True, min_count=1)
    assert in_words(counts) == dict.fromkeys(", ".join(SENTENCES.values()).split(", "), 2)
    roles = pd.read_parquet(tmp_path / "out/roles")
    waiting = roles[roles["word"] == counts.words.index("waiting")]
    assert waiting.values.tolist() == [
        [counts.words.index("waiting"), number, 2, "verb"] for number in (counts.prepositions.index("for"), 84)
    ]


@pytest.fixture(scope="module")
def news(spark, tmp_path_factory):
    return preptensor.count(NEWS, tmp_path_factory.mktemp("news"), syntax=True, min_count=1)


def test_the_phrases_of_the_printed_trees_are_counted(news):
    """Where the head and the child are plain nouns or verbs, nothing needs passing on."""
    expected = Counter(
        " ".join(tokens[place].word.lower() for place in places)
        for tokens in map(to_dependencies, preptensor.Parser().parse(NEWS.read_text()))
        for places in prepositional_phrases(tokens)
        if tokens[places[0]].tag[:2] in ("NN", "VB") and tokens[places[2]].tag.startswith("NN")
    )
    assert expected.total() > 4000
    assert (expected & Counter(in_words(news))).total() > 0.93 * expected.total()


def test_words_places_and_neighbours_are_as_by_windows(news, tmp_path):
    windows = preptensor.count(NEWS, tmp_path, min_count=1)
    assert news.vocabulary.equals(windows.vocabulary)
    assert pd.read_parquet(news / "places").equals(pd.read_parquet(windows / "places"))
    names, expected = [None, "_next", "_second", *["_none"] * 4], Counter()
    for words in preptensor.sentences(NEWS.read_text()):
        for apart in range(1, 7):
            pairs = zip(words, words[apart:], strict=False)
            expected.update(f"{a} {names[apart]} {b}" for a, b in pairs if a in news.words and b in news.words)
    assert in_words(news, leave_out=set(news.slice_names) - set(names)) == expected


def test_formats_and_tasks_change_nothing(news, tmp_path, monkeypatch):
    lines = NEWS.read_text().splitlines()
    (tmp_path / "a.txt").write_text("\n".join(lines[100:]))
    (tmp_path / "b.jsonl").write_text("\n".join(json.dumps({"text": line}) for line in lines[:100]))
    monkeypatch.setattr(job, "_PARSED_TASK_BYTES", 40_000)
    again = preptensor.count([tmp_path / "a.txt", tmp_path / "b.jsonl"], tmp_path / "out", syntax=True, min_count=1)
    assert read_stored(again.path) == read_stored(news.path)


def test_an_own_parser_through_spark_submit(spark, parser, tmp_path):
    (tmp_path / "text").write_text("She depends a cup on the thinga. She depends a cup of the thinga.\n" * 5)
    paths = ["--input", tmp_path / "text", "--output", tmp_path / "out", "--parser", parser]
    done = run("spark-submit", "jobs/count_triples.py", "--syntax", *paths)
    assert done.returncode == 0, done.stdout
    found = in_words(preptensor.Counts(tmp_path / "out"))
    assert {key: n for key, n in found.items() if "_" not in key} == {"depends on thinga": 5, "cup of thinga": 5}
    with pytest.raises(PreptensorError, match="changed input"):
        preptensor.count(tmp_path / "text", tmp_path / "out", syntax=True)
    with pytest.raises(PreptensorError, match="--parser is for --syntax"):
        preptensor.count(tmp_path / "text", tmp_path / "other", parser=parser)
