"""The parser that comes with the package. The trees of builtin.mrg are model-labelled."""

import os
from pathlib import Path

import conllu
import pytest

import preptensor
from preptensor.cli import main
from preptensor.parsing import parser as module
from preptensor.samples import gensim_sample
from processes import run
from reading import CASES

NEWS = "\n".join(gensim_sample("lee_background.cor").read_text().splitlines()[:40])


@pytest.fixture(scope="module")
def builtin():
    return preptensor.Parser()


def test_it_is_small_and_names_no_machine(builtin):
    assert sum(file.stat().st_size for file in Path(builtin).iterdir()) < 5_000_000
    assert all("/" not in name for names in builtin.manifest["inputs"].values() for name in names)
    assert all(name.startswith("GUM_") for name in builtin.manifest["inputs"]["treebank"])


def test_a_sentence_at_the_terminal(capsys):
    assert main(["attach", "He ate pizza with a fork"]) == 0
    assert capsys.readouterr().out == "ate <- with fork\n"


def test_plain_sentences(tmp_path):
    assert (
        main(["evaluate", "parser", "--test", str(Path(__file__).with_name("builtin.mrg")), "--output", str(tmp_path)])
        == 0
    )
    assert preptensor.Report(tmp_path).metrics["f1"] > 0.92


@pytest.mark.skipif("PREPTENSOR_DATA" not in os.environ, reason="needs GUM")
def test_gums_development_trees(tmp_path):
    metrics = preptensor.evaluate_parser(
        None, Path(os.environ["PREPTENSOR_DATA"], "treebanks/gum/dev"), tmp_path
    ).metrics
    assert metrics["f1"] > 0.82 and metrics["tagging_accuracy"] > 0.96


def test_real_news_has_whole_parses_and_sensible_heads(builtin):
    trees = builtin.parse(NEWS)
    assert sum(tree.label == "S" for tree in trees) > 0.9 * len(trees)
    found = {" ".join(phrase) for phrase in builtin.attach(NEWS.partition("\n")[0])}
    assert {"Hundreds of people", "Highlands of Wales", "pushed towards town", "town of Top"} <= found


def test_the_treebanks_tokens_and_tags(builtin):
    trees = builtin.parse((CASES / "treebank-tokens.txt").read_text())
    shown = [" ".join(f"{leaf.word}/{leaf.label}" for leaf in tree.leaves()) for tree in trees]
    assert trees[0] == trees[1]
    expected = ["can/MD not/RB", "can/MD", "'re/VBP gon/VBG na/TO", "farmers/NNS '/POS", "``/`` wait", "US$/$ 5/CD"]
    expected += ["should/MD n't/RB 've/VB", "[/-LRB- in/IN", "(/-LRB- in/IN"]
    assert [part for part, line in zip(expected, shown, strict=True) if part not in line] == []
    assert "''/''" in shown[4] and " '90s/" in shown[5] and " AT&T/" in shown[5] and "]/-RRB-" in shown[7]


def test_batches_and_wrapping_change_no_tree(builtin, monkeypatch):
    trees = builtin.parse(NEWS)
    monkeypatch.setattr(module, "BATCH_TOKENS", 37)
    monkeypatch.setattr("preptensor.parsing.tokens._TEXT_BYTES", 500)
    assert builtin.parse(NEWS) == trees
    assert builtin.parse("It depends\non the season.") == builtin.parse("It depends on the season.")


def test_conllu_passes_the_official_validator(tmp_path):
    odd = "“Don’t,” she said—it’s the cafe\u0301’s well-known rule (really)… See https://a.example/b-c.\n?!\nYes"
    (tmp_path / "text").write_text(f"{odd}\n\n{NEWS}\n{'the ' * 130}")
    done = run("bash", "-c", "preptensor parse --input text --format conllu > parsed.conllu", cwd=tmp_path)
    assert done.returncode == 0, done.stdout
    trees = Path(__file__).with_name("builtin.mrg")
    assert main(["dependencies", "--treebank", str(trees), "--output", str(tmp_path / "gold.conllu")]) == 0
    for name in ("parsed.conllu", "gold.conllu"):
        done = run("udvalidate", "--lang", "en", "--level", "2", tmp_path / name)
        assert done.returncode == 0 and "PASSED" in done.stdout, done.stdout
    first = conllu.parse((tmp_path / "parsed.conllu").read_text())[0]
    assert first.metadata["text"] == "“Don’t,” she said—it’s the café’s well-known rule (really)…"


def test_a_model_from_parses_moves_phrases_to_their_usual_heads(spark, builtin, tmp_path):
    """In the corpus each attachment is certain, and the opposite of what the parser alone prefers."""
    sentence = "He ate soup with a fork."
    corpus = ["Soup with a fork is good.", "He ate bread at noon.", "He ate bread in town.", "Bread is good."]
    (tmp_path / "text").write_text("\n".join(corpus * 300))
    model = preptensor.decompose(
        preptensor.count(tmp_path / "text", tmp_path / "c", syntax=True), tmp_path / "m", rank=10
    )
    assert builtin.attach(sentence) == [("ate", "with", "fork")]
    assert preptensor.Parser(model=model).attach(sentence) == [("soup", "with", "fork")]
    assert preptensor.attach_by_model(model, ["ate/V", "soup/N"], "with", "fork")[0][0] == "soup"
