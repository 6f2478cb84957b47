import io
import sys

import conllu
import pandas as pd
import pytest

import planted
import preptensor
from preptensor import Parser
from preptensor.cli import main
from preptensor.parsing.trees.tree import Tree

TEXT = "She depends a cup on the thinga. She depends a cup of the thinga.\n"


@pytest.mark.parametrize("method", ["learned", "collins"])
def test_the_planted_treebank_is_learnt(tmp_path, method):
    for name, seed in (("train", 0), ("test", 1)):
        (tmp_path / name).write_text("\n".join(planted.treebank_lines(200, seed)))
    preptensor.train_parser(tmp_path / "train", tmp_path / "parser", method=method)
    metrics = preptensor.evaluate_parser(tmp_path / "parser", tmp_path / "test", tmp_path / "r", ablation=True).metrics
    assert [metrics[name] for name in ("f1", "tagging_accuracy", "dependency_accuracy", "attachment_accuracy")] == [
        1
    ] * 4
    assert metrics["variants"]["without words"]["attachment_accuracy"] < 0.7
    assert metrics["prepositional_phrases"] == 200


@pytest.mark.parametrize("method", ["learned", "collins"])
def test_the_tensor_decides_what_the_treebank_cannot(language, tmp_path, method):
    (tmp_path / "train").write_text("\n".join(planted.treebank_lines(200, 0, heads=("sees", "box"))))
    (tmp_path / "test").write_text("\n".join(planted.treebank_lines(100, 1)))
    paths = [
        preptensor.train_parser(tmp_path / "train", tmp_path / "parser", method=method),
        tmp_path / "test",
        tmp_path / "report",
    ]
    metrics = preptensor.evaluate_parser(*paths, model=language / "model", gold_tags=True).metrics
    assert metrics["variants"]["without the tensor"]["attachment_accuracy"] < 0.7
    assert metrics["attachment_accuracy"] > 0.95


@pytest.mark.parametrize("text", ["?!", "She", "the " * 300, "She of ( of [ of ) of", "She depends a cup , " * 70])
def test_every_sentence_gets_an_answer(parser, text):
    (tree,) = Parser(parser).parse(text, tokenized=True)
    assert [token.word for token in tree.leaves()] == text.split()
    assert tree.label == "PARTIAL" or len(text.split()) < 100


def test_no_parse_gives_marked_pieces(parser):
    tokens = [Tree("DT", word="a"), Tree("NN", word="cup"), Tree("ZZ", word="z"), Tree(".", word=".")]
    assert str(Parser(parser).parse_tagged(tokens)) == "(PARTIAL (NP (DT a) (NN cup)) (ZZ z) (. .))"


def test_raw_sentences_at_the_terminal(parser, language, capsys, monkeypatch):
    assert main(["attach", TEXT, "--parser", str(parser), "--model", str(language / "model")]) == 0
    assert capsys.readouterr().out == "depends <- on thinga\ncup <- of thinga\n"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(TEXT.encode())))
    assert main(["parse", "--parser", str(parser), "--format", "conllu"]) == 0
    assert [(s[4]["head"], s[4]["deprel"], s[4]["misc"]["Triple"]) for s in conllu.parse(capsys.readouterr().out)] == [
        (2, "obl", "PP+VP+VBZ"),
        (4, "nmod", "PP+NP+NP"),
    ]


def test_the_spark_job_equals_the_python_call(spark, parser, tmp_path):
    (tmp_path / "text").write_text(TEXT * 600)
    assert (
        main(["parse", "--parser", str(parser), "--input", str(tmp_path / "text"), "--output", str(tmp_path / "o")])
        == 0
    )
    trees, triples = (pd.read_parquet(tmp_path / "o" / name) for name in ("trees", "triples"))
    assert trees.sort_values(["chunk", "sentence"])["tree"].tolist() == list(map(str, Parser(parser).parse(TEXT))) * 600
    assert trees["conllu"].str.partition("\n")[0].is_unique
    assert triples.value_counts(["head", "preposition", "child"]).to_dict() == {
        ("depends", "on", "thinga"): 600,
        ("cup", "of", "thinga"): 600,
    }
