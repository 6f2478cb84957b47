import sys

import numpy as np
import pytest
from gensim.models import KeyedVectors

import preptensor
from preptensor import Model, PreptensorError, UnknownWordError
from preptensor.cli import main
from processes import run


@pytest.fixture(scope="module")
def real(demo):
    return Model(demo / "model")


def test_neighbours_equal_gensims(real):
    words = [word for word in real.words if word not in real.prepositions]
    oracle = KeyedVectors(real.vectors.shape[1])
    oracle.add_vectors(words, np.array([real[word] for word in words]))
    assert [word for word, _ in real.similar("War", 5)] == [word for word, _ in oracle.most_similar("war", topn=5)]
    assert {word for word, _ in real.similar("during", 5)} < set(real.prepositions)


def test_scores_rank_the_usual_preposition_first(real):
    assert real.join("depends", "number")[0] == ("on", pytest.approx(real.score("depends", "on", "number")))
    assert real.join("derived", "greek")[0][0] == "from"


def test_unknown_words_are_named(real):
    with pytest.raises(
        UnknownWordError, match=r"'goverment' is not in the model's vocabulary; did you mean government"
    ):
        real.vector("goverment")
    with pytest.raises(UnknownWordError, match="'cat' is not in the model's prepositions"):
        real.score("war", "cat", "peace")
    with pytest.raises(PreptensorError, match="'in' is a preposition"):
        real.join("in", "war")
    with pytest.raises(PreptensorError, match="not a form of a known verb"):
        real.paraphrase("the of")
    with pytest.raises(UnknownWordError, match="'war' is not a preposition"):
        real.paraphrase("made war")
    with pytest.raises(PreptensorError, match="a verb and a preposition"):
        real.paraphrase("made")


@pytest.mark.parametrize(
    "composition", ["equation3", "hadamard", "addition", "tuned-addition", "pooled-addition", "contexts"]
)
def test_paraphrases_are_other_verbs_in_the_same_tense(real, composition):
    answers = [verb for verb, _ in real.paraphrase("Making from", 10_000, composition)]
    assert len(answers) > 300 and "making" not in answers
    assert all(verb.endswith("ing") for verb in answers[:50])
    assert not {"found", "founded"} & {verb for verb, _ in real.paraphrase("found in", 10_000, composition)}


@pytest.mark.parametrize("phrase", ["Put up with", "give it up", "pass away", "carried out"])
def test_longer_phrases_get_distinct_answers(real, phrase):
    answers = [verb for verb, _ in real.paraphrase(phrase, 10_000)]
    assert len(set(answers)) == len(answers) > 300


def test_equation_3_equals_a_plain_search(real):
    u, _, q, weights = real.factors[:4]
    target = u[real.words.index("made")] * weights * q[real.slices.index("from")]
    verbs = real.paraphraser.verbs
    distance = {
        verbs.table["VBD"][number][0]: min(
            np.linalg.norm(u[real.words.index(form)] * weights * q[-1] - target) for form in forms
        )
        for number, lemma in enumerate(verbs.lemmas)
        if lemma != "make" and (forms := [f for f in verbs.forms(number) if f in real and f not in real.prepositions])
    }
    for verb, score in real.paraphrase("made from", 3, "equation3"):
        assert -score == pytest.approx(distance[verb], rel=1e-3)
    assert -real.paraphrase("made from", 1, "equation3")[0][1] == pytest.approx(min(distance.values()), rel=1e-3)


def test_from_parses_a_phrase_is_paraphrased_by_the_verb_with_its_objects(spark, tmp_path):
    uses = {("carried out", "performed"): "test task plan", ("put out", "extinguished"): "fire flame blaze"}
    uses |= {("carried", "lifted"): "box bag chair", ("put", "placed"): "cup book vase"}
    lines = [f"They {verb} the {noun}." for verbs, nouns in uses.items() for verb in verbs for noun in nouns.split()]
    (tmp_path / "text").write_text("\n".join(lines * 60))
    counts = preptensor.count(tmp_path / "text", tmp_path / "counts", syntax=True)
    model = preptensor.decompose(counts, tmp_path / "model", rank=10)
    assert model.paraphraser.best_composition() == "objects"
    assert [model.paraphrase(phrase)[0][0] for phrase in ("carried out", "put it out")] == ["performed", "extinguish"]


def test_a_phrase_is_paraphrased_by_the_verb_with_its_contexts(spark, tmp_path):
    random = np.random.default_rng(0)
    verbs = {"gave up": "quit", "gave out": "issued", "walked": "strolled", "cooked": "baked", "gave": "donated"}
    lines = [
        " ".join([*random.choice(nouns, 1), verb, *random.choice(nouns, 2)])
        for topic, pair in enumerate(verbs.items())
        for nouns in [[f"n{topic}x{n}" for n in range(30)]]
        for verb in pair * 300
    ]
    (tmp_path / "text").write_text("\n".join(lines))
    counts = preptensor.count(tmp_path / "text", tmp_path / "counts")
    model = preptensor.decompose(counts, tmp_path / "model", rank=8)
    assert [model.paraphrase(phrase)[0][0] for phrase in ("gave up", "gave out")] == ["quit", "issued"]


@pytest.mark.parametrize(
    ("query", "name"),
    [
        (["paraphrase", "made from"], "model"),
        (["paraphrase", "made from"], "syntax-model"),
        (["join", "war", "france"], "syntax-model"),
    ],
)
def test_a_query_imports_nothing_heavy(demo, query, name):
    heavy = "{'pyspark', 'numba', 'pandas', 'scipy', 'tensorly', 'lemminflect'}"
    script = f"import sys; from preptensor.cli import main; assert not main(); assert not {heavy} & set(sys.modules)"
    done = run(sys.executable, "-c", script, *query, PREPTENSOR_MODEL=str(demo / name))
    assert done.returncode == 0, done.stdout
    assert len(done.stdout.splitlines()) == 10


@pytest.mark.parametrize(
    ("query", "lines"),
    [("similar war --top 3", 3), ("vector of", 1), ("score war in france", 1), ("join war france", 10)],
)
def test_queries_at_the_terminal(demo, capsys, query, lines):
    assert main([*query.split(), "--model", str(demo / "model")]) == 0
    assert len(capsys.readouterr().out.splitlines()) == lines
