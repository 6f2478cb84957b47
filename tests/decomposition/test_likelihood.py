"""A planted language in which only all three words together decide the preposition."""

import signal
import subprocess
import sys

import numpy as np
import pytest
import tensorly
from scipy.special import softmax

import preptensor
from preptensor import PreptensorError
from preptensor.cli import main
from preptensor.model import phrases

VERBS = [["walked", "drove", "ran", "rode", "marched"], ["wrote", "talked", "spoke", "sang", "argued"]]
NOUNS = [["town", "city", "village", "market", "harbour"], ["friend", "teacher", "doctor", "sister", "neighbour"]]
ADVERBS, ADJECTIVES = ["quickly", "loudly"], ["large", "kind"]
SETTINGS = {"rank": 10, "passes": 3}


def phrase(verbs, nouns, verb, noun):
    """ "To" joins like with like, and "with" the rest, so neither word alone tells anything."""
    return VERBS[verbs][verb], "to" if verbs == nouns else "with", NOUNS[nouns][noun]


HELD_OUT = [phrase(a, b, n, n) for a in (0, 1) for b in (0, 1) for n in range(5)]


@pytest.fixture(scope="module")
def folder(spark, tmp_path_factory):
    folder, random, lines = tmp_path_factory.mktemp("three-way"), np.random.default_rng(0), []
    for verbs, nouns, verb, noun in random.integers(0, [2, 2, 5, 5], (3000, 4)):
        head, preposition, child = phrase(verbs, nouns, verb, noun)
        if verb != noun:
            lines.append(f"She {ADVERBS[verbs]} {head} {preposition} the {ADJECTIVES[nouns]} {child}.")
    (folder / "text").write_text("\n".join([*lines, *["She ran with the large town."] * 300]))
    preptensor.decompose(
        preptensor.count(folder / "text", folder / "counts", syntax=True), folder / "model", **SETTINGS
    )
    return folder


def test_unseen_pairs_get_their_preposition_and_counts_prevail(folder):
    model = preptensor.Model(folder / "model")
    assert model.manifest["settings"]["method"] == "likelihood"
    for head, preposition, child in HELD_OUT:
        answers = model.join(head, child, 1000)
        assert answers[0] == (preposition, pytest.approx(model.score(head, preposition, child)))
        assert sum(probability for _, probability in answers) == pytest.approx(1, abs=0.02)  # the rest were never seen
        assert not any(name.startswith("_") for name, _ in answers)
    assert model.join("ran", "town")[0][0] == "with"


def test_the_cp_tensor_holds_the_logits(folder):
    model = preptensor.Model(folder / "model")
    entries = tensorly.cp_to_tensor(model.to_cp_tensor())[model.words.index("drove"), model.words.index("city")]
    assert softmax(entries[:-1] * phrases._SHARPNESS)[model.slices.index("with")] == pytest.approx(
        model.score("drove", "with", "city"), rel=1e-3
    )


def test_the_evaluation_and_its_baselines(folder, tmp_path):
    trees = [f"(S (NP (PRP She)) (VP (VBD {h}) (PP (IN {p}) (NP (DT the) (NN {c})))))" for h, p, c in HELD_OUT]
    unknown = [trees[0].replace("town", "zebra"), trees[0].replace("town", "zebra").replace("IN to", "IN of")]
    (tmp_path / "trees").write_text("\n".join([*trees, *unknown]))
    (tmp_path / "rrr").write_text("0 ran doctor to harbour V\n1 ran doctor to harbour N\n2 ran doctor to market V\n")
    preptensor.export_vectors(folder / "model", tmp_path / "same.bin", binary=True)
    tests, rival = [tmp_path / "trees", tmp_path / "rrr"], tmp_path / "same.bin"
    metrics = preptensor.evaluate_prepositions(folder / "model", tests, tmp_path / "out", compare=[rival]).metrics
    naming = {name: system["accuracy"] for name, system in metrics["naming"]["systems"].items()}
    assert naming["this model"] == naming[str(rival)] == pytest.approx(21 / 22)
    assert naming['always "of"'] == pytest.approx(1 / 22) and metrics["unseen"]["instances"] == 22
    assert max(naming["backed-off counts"], naming["without the three-way term"]) < 0.8
    attachment = metrics["further_tests"][0]["attachment"]["systems"]
    assert [attachment[name]["accuracy"] for name in ("this model", "nearest head")] == pytest.approx([2 / 3, 1 / 3])


def test_a_model_from_windows_is_evaluated_too(language, tmp_path):
    paths = ["--model", language / "model", "--test", language / "test.rrr", "--output", tmp_path, "--last", 40]
    assert main(["evaluate", "prepositions", *map(str, paths)]) == 0
    metrics = preptensor.Report(tmp_path).metrics
    assert (metrics["instances"], metrics["accuracy"], metrics["attachment"]["accuracy"]) == (40, 1, 1)


def test_an_attacher_keeps_what_it_needs_of_the_model(folder, tmp_path):
    lines = [f"0 {h} {NOUNS[0][n % 5]} {p} {c} V\n0 {h} {c} of {c} N" for n, (h, p, c) in enumerate(HELD_OUT * 3)]
    (tmp_path / "train").write_text("\n".join(lines))
    attacher = preptensor.train_attacher(folder / "model", tmp_path / "train", tmp_path / "out", folder / "counts")
    assert attacher.attach(["drove/V", "town/N"], "to", "village")[0][0] == "drove"
    assert attacher.attach(["drove/V", "town/N"], "of", "village")[0][0] == "town"


KILLED = """
import os, sys, preptensor
from preptensor.decomposition import fitting
fitting.say = lambda line: " 2/" in line and os.kill(os.getpid(), 9)
preptensor.decompose(sys.argv[1], sys.argv[2], rank=10, passes=3)
"""


def test_a_killed_run_resumes_to_the_same_model(folder, tmp_path, capsys):
    assert subprocess.run([sys.executable, "-c", KILLED, folder / "counts", tmp_path]).returncode == -signal.SIGKILL
    resumed = preptensor.decompose(folder / "counts", tmp_path, **SETTINGS)
    assert "Resuming after pass 1" in capsys.readouterr().err
    assert resumed.manifest["checksums"] == preptensor.Model(folder / "model").manifest["checksums"]


def test_least_squares_serves_such_counts_too(folder, counts, tmp_path):
    model = preptensor.decompose(folder / "counts", tmp_path / "als", method="als", rank=12)
    assert {name for name, _ in model.join("walked", "city", 1000)} <= set(model.prepositions)
    assert model.score("walked", "_subject", "she") > model.score("walked", "_subject", "city")
    with pytest.raises(PreptensorError, match="made without --syntax"):
        preptensor.decompose(counts, tmp_path / "other", method="likelihood")
