import pandas as pd
import pytest

import preptensor
from oracles import read_stored
from preptensor import PreptensorError
from preptensor.samples import gensim_sample


@pytest.fixture(scope="module")
def session(spark):
    from pyspark.sql import SparkSession

    return SparkSession(spark)


def test_a_dataframe_gives_what_its_file_gives(session, tmp_path):
    stories = gensim_sample("lee_background.cor").read_text().splitlines()[:80]
    rows = [
        *stories,
        None,
        "",
        "It was wrapped in the middle of a\nsentence by the typist.",
        "Caf\u00e9 of\0 <b>ours</b>",
    ]
    pd.DataFrame({"my.text": rows}).to_parquet(tmp_path / "rows.parquet")
    context = session.sparkContext

    def state():
        return (
            session.conf.get("spark.sql.shuffle.partitions"),
            sorted(context.getConf().getAll()),
            dict(context.environment),
        )

    before, frame = state(), session.read.parquet(str(tmp_path / "rows.parquet"))
    counts = preptensor.count(frame, tmp_path / "of-frame", text_column="my.text")
    of_file = preptensor.count(tmp_path / "rows.parquet", tmp_path / "of-file", text_column="my.text")
    assert (
        read_stored(counts.path) == read_stored(of_file.path)
        and counts.manifest["totals"] == of_file.manifest["totals"]
    )
    assert state() == before and frame.count() == len(rows) and not context._jsc.getPersistentRDDs()
    with pytest.raises(PreptensorError):  # other rows must never be told that this is up to date
        preptensor.count(frame.limit(9), tmp_path / "of-frame", text_column="my.text")


@pytest.mark.parametrize("name", ["counts", "ordered_counts"])
def test_counts_as_a_dataframe_of_words(session, name, request):
    counts = request.getfixturevalue(name)
    rows = counts.to_spark(session).where("preposition = 'of'").collect()
    words, expected = list(counts.words), counts.slice("of").tocoo()
    pairs = {(words[i], words[j]) for i, j in zip(expected.row, expected.col, strict=True)}
    assert len(rows) == len(pairs) and {(row.word1, row.word2) for row in rows} == pairs
    assert all(row["count"] == counts.count(row.word1, "of", row.word2) for row in rows[:300])


def test_parsing_and_correcting_a_dataframe(session, language):
    texts = ["He ate pizza with a fork. She left.", None, "Café!\nShe depends from the thinga today."]
    frame = session.createDataFrame(list(enumerate(texts)), "id int, text string")
    parsed = preptensor.parse_dataframe(frame).orderBy("id", "sentence").collect()
    trees = [(number, str(tree)) for number in (0, 2) for tree in preptensor.Parser().parse(texts[number])]
    assert [(row.id, row.tree) for row in parsed] == trees
    assert [tuple(triple) for triple in parsed[0].triples] == [("ate", "with", "fork")]
    (found,) = preptensor.correct_dataframe(frame.coalesce(1), language / "contexts", judge="none").collect()
    (expected,) = preptensor.Corrector(language / "contexts", "none").suggest(texts[2])
    assert (found.id, found.start, found.suggestion, found.before) == (2, expected.start, "on", expected.before)


def test_what_is_not_a_column_of_text(session, tmp_path):
    frame = session.createDataFrame([(1, "a")], "text int, start string")
    for call, cause in [
        (lambda: preptensor.count(frame, tmp_path / "out"), "holds int"),
        (lambda: preptensor.count(frame, tmp_path / "out", text_column="body"), "no column 'body'"),
        (lambda: preptensor.count(frame.limit(0), tmp_path / "out", text_column="start"), "is empty"),
        (lambda: preptensor.count(pd.DataFrame({"text": ["a"]}), tmp_path / "out"), "not a Spark DataFrame"),
        (lambda: preptensor.parse_dataframe(frame.toDF("tree", "text")), "column 'tree' of its own"),
    ]:
        with pytest.raises(PreptensorError, match=cause):
            call()
