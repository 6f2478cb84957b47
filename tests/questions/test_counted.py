"""Profiles, concordances and contrasts of real news, against slow and obvious counts."""

import math
import re
from collections import Counter

import pandas as pd
import pytest
from lemminflect import getAllInflections
from scipy.stats import chi2_contingency

import preptensor
from oracles import read_stored
from preptensor.questions.measures import log_ratio
from preptensor.samples import gensim_sample
from preptensor.text import english
from preptensor.text.prepositions import ALL

ARTICLES = gensim_sample("lee_background.cor").read_text().splitlines()
ATTACK = ("attack", "attacks", "attacked", "attacking")
TALK = ("talk", "talks", "talked", "talking")


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("news")
    (folder / "early.txt").write_text("\n".join(ARTICLES[:150]))
    (folder / "late.txt").write_text("\n".join(ARTICLES[150:]))
    return folder


@pytest.fixture(scope="module")
def news(spark, files, tmp_path_factory):
    return preptensor.count(files, tmp_path_factory.mktemp("counts"), contexts=True, min_count=1)


@pytest.fixture(scope="module")
def parsed(spark, files, tmp_path_factory):
    return preptensor.count(files, tmp_path_factory.mktemp("parsed"), contexts=True, syntax=True, min_count=1)


def phrases_slowly(articles):
    """(head, preposition, child) as docs/methods.md words it, with None for no word."""
    sentences = preptensor.sentences("\n".join(articles))
    words = sorted({word for sentence in sentences for word in sentence})
    kind, found = dict(zip(words, english.word_classes(words), strict=True)), []
    for sentence in sentences:
        for place in (place for place, word in enumerate(sentence) if word in ALL):
            head = sentence[place - 1] if place and sentence[place - 1] not in ALL else None
            after = [*sentence[place + 1 : place + 5], "of"]
            after = after[: min(number for number, word in enumerate(after) if word in ALL)]
            while after and kind[after[0]] == english.DETERMINER:
                after.pop(0)
            function_words = (english.DETERMINER, english.CLOSED)
            while len(after) > 1 and kind[after[0]] == english.MODIFIER and kind[after[1]] not in function_words:
                after.pop(0)
            found.append((head, sentence[place], after[0] if after else None))
    return found


@pytest.fixture(scope="module")
def phrases():
    return phrases_slowly(ARTICLES)


def counted(frame, role, column="preposition"):
    own = frame[frame["role"] == role]
    return dict(zip(own[column], own["count"], strict=True))


@pytest.mark.parametrize("forms", [TALK, ATTACK, ("afghanistan",)])
def test_a_words_profile(news, phrases, forms):
    frame = news.profile(forms[0].title())
    assert counted(frame, "head") == Counter(p for head, p, _ in phrases if head in forms)
    assert counted(frame, "child") == Counter(p for _, p, child in phrases if child in forms)
    assert frame["count"].is_monotonic_decreasing and frame.equals(news.profile(forms[-1]))
    assert frame.groupby("role")["share"].sum().tolist() == pytest.approx([1, 1])
    tokens, first = (
        Counter(word for words in preptensor.sentences("\n".join(ARTICLES)) for word in words),
        frame.iloc[0],
    )
    both = sum(tokens[form] for form in forms) + tokens[first["preposition"]]
    assert first["log_dice"] == pytest.approx(14 + math.log2(2 * first["count"] / both))
    assert not {"the", "he", "a", "his", "it"} & {word for partners in frame["partners"] for word in partners}


def test_inflections_stay_apart_when_asked(news, phrases):
    assert counted(news.profile("talks", exact=True), "head") == Counter(p for head, p, _ in phrases if head == "talks")


@pytest.mark.parametrize("lemma", ["depend", "take", "child", "study", "dream"])
def test_forms_are_the_librarys(lemma):
    forms = {form for kind in ("VERB", "NOUN") for some in getAllInflections(lemma, kind).values() for form in some}
    assert english.forms_of(lemma) == forms


def test_an_ambiguous_form_goes_with_the_commoner_lemma():
    frequencies = {
        "is": 90,
        "was": 80,
        "building": 9,
        "see": 8,
        "saw": 7,
        "built": 6,
        "buildings": 3,
        "saws": 1,
        "x": 1,
    }
    assert english.lemma_ids([*frequencies], [*frequencies.values()]).tolist() == [0, 0, 2, 3, 3, 5, 2, 7, 8]


def test_each_partners_count_is_its_concordances_total(news):
    rows = news.profile("in", n=30).query("role == 'child'")
    assert {"[year]", "years"} & set(rows["word"])
    for row in rows.to_dict("records"):
        assert news.concordance("in", row["word"]).attrs["total"] == row["count"]
    for row in news.profile("attack", "on", n=0).query("role == 'head'").to_dict("records"):
        assert news.concordance("attack on", child=row["partner"]).attrs["total"] == row["count"]


def test_what_one_corpus_lacks_never_seems_commoner_there():
    assert log_ratio(0, 15, 36, 6000) < 0 < log_ratio(1, 6000, 0, 15) and log_ratio(8, 100, 2, 100) == 2


def test_children_by_windows(spark, tmp_path):
    lines = [
        "It depends on the specific type of soil.",
        "Success depends on it.",
        "All depended on Tom's two old dogs.",
    ]
    (tmp_path / "text").write_text("\n".join([*lines, "It depends on two old dogs.", "They depend on 1990 and 1991."]))
    counts = preptensor.count(tmp_path / "text", tmp_path / "out", min_count=1)
    assert counted(counts.profile("depend", "on"), "head", "partner") == {"type": 1, "tom": 1, "dogs": 1, "[year]": 1}
    assert counts.profile("depend")[["preposition", "count"]].values.tolist() == [["on", 5]]


def test_a_deeper_profile_and_a_prepositions(news, phrases):
    expected = Counter(child for head, p, child in phrases if head == "attack" and p == "on")
    found = counted(news.profile("attack on", exact=True), "head", "partner")
    assert len(found) > 3 and all(count == expected[word] for word, count in found.items() if word[0] != "[")
    frame = news.profile("against", exact=True)
    heads, children = (Counter(phrase[side] for phrase in phrases if phrase[1] == "against") for side in (0, 2))
    assert counted(frame, "head", "word").items() <= heads.items() and "war" in counted(frame, "head", "word")
    assert counted(frame, "child", "word").items() <= children.items() and len(frame) == 40
    assert "war against terrorism" in frame.set_index("word")["examples"].to_dict()["war"]


def test_from_parses_the_profile_sums_the_tensor(parsed):
    vocabulary, triples = read_stored(parsed.path)
    expected = Counter()
    for (name, _, child), count in triples.items():
        expected[name] += count * (vocabulary[child][0] == "afghanistan" and name[0] != "_")
    found = counted(parsed.profile("afghanistan"), "child")
    assert found["in"] > 40 and all(0 <= found[name] - count <= 2 for name, count in (+expected).items())


def test_lines_are_as_written_with_their_files(news, files):
    expected = Counter(
        (str(file), match[1].strip(), match[2])
        for file in files.iterdir()
        for match in re.finditer(r"(?i)\b(talk(?:s|ed|ing)?\W+)(with)\b", file.read_text())
    )
    lines = news.concordance("talk", "with", n=None)
    assert lines.attrs["total"] == expected.total() >= 5
    assert Counter((line.file, line.left.split()[-1], line.preposition) for line in lines.itertuples()) == expected
    texts = {str(file): " ".join(file.read_text().split()) for file in files.iterdir()}
    for line in lines.itertuples():
        assert f"{line.left} {line.preposition} {line.right}" in texts[line.file] and line.right[-1] in '."'


@pytest.mark.parametrize("kind", ["news", "parsed"])
def test_lines_add_up_to_the_profile(kind, request):
    counts = request.getfixturevalue(kind)
    for row in counts.profile("attack").itertuples():
        asked = ("attack", row.preposition) if row.role == "head" else (row.preposition, "attack")
        lines = counts.concordance(*asked, n=None)
        assert len(lines) == lines.attrs["total"] == row.count
        assert set(lines["preposition"].str.lower()) == {row.preposition}
        assert (lines["left"] + lines["right"]).str.contains("(?i)attack").all()
    lines = counts.concordance("war", "against", child="terrorism")
    assert len(lines) > 2 and lines["right"].str.contains("terrorism").all()


def test_the_sample_is_fair(news):
    everything = news.concordance("in", "afghanistan", n=None).drop_duplicates(keep=False)
    drawn = pd.concat(news.concordance("in", "afghanistan", n=10, seed=seed) for seed in range(120))
    times = drawn.merge(everything).value_counts()
    assert len(times) == len(everything) > 40 and times.max() < 2.2 * times.mean()


def test_contrast_keeps_left_and_right_apart(news, phrases):
    frame = news.contrast("in", "on", "at", n=15, exact=True)
    assert frame.equals(news.contrast(["in", "on", "at"], n=15, exact=True))
    for row in frame[~frame["word"].str.startswith("[")].to_dict("records"):
        side, own = 0 if row["role"] == "head" else 2, row["preposition"]
        known = [phrase for phrase in phrases if phrase[1] in ("in", "on", "at")]
        assert [row[f"with {p}"] for p in ("in", "on", "at")] == [
            sum(phrase[1] == p and phrase[side] == row["word"] for phrase in known) for p in ("in", "on", "at")
        ]
        assert row["count"] == max(row["with in"], row["with on"], row["with at"])
        cells = Counter((phrase[1] == own, phrase[side] == row["word"]) for phrase in known)
        table = [[cells[a, b] for b in (True, False)] for a in (True, False)]
        test = chi2_contingency(table, correction=False, lambda_="log-likelihood")
        assert (row["g2"], row["p"]) == pytest.approx((test.statistic, test.pvalue))
    best = frame.groupby(["preposition", "role"])["word"].agg(list)
    assert "afghanistan" in best["in", "child"][:3] and "attacks" in best["on", "head"][:3]


def test_contrast_of_two_corpora(news, phrases, parsed, files, tmp_path):
    early = preptensor.count(files / "early.txt", tmp_path, min_count=1)
    frame = news.contrast("talk", against=early)
    assert counted(frame, "head") == Counter(p for head, p, _ in phrases if head in TALK)
    others = frame[frame["other_count"] > 0].assign(count=frame["other_count"])
    assert counted(others, "head") == Counter(p for head, p, _ in phrases_slowly(ARTICLES[:150]) if head in TALK)
    with pytest.raises(preptensor.PreptensorError, match="do not compare"):
        news.contrast("talk", against=parsed)


@pytest.mark.parametrize("kind", ["counts", "syntax-counts"])
def test_a_model_adds_only_what_was_never_seen(kind, demo):
    counts, model = preptensor.Counts(demo / kind), demo / kind.replace("counts", "model")
    frame = counts.profile("live", "in", model=model, n=1000)
    seen, likely = (
        set(frame[(frame["role"] == "head") & (frame["seen"] == flag)]["partner"]) for flag in (True, False)
    )
    assert len(seen) > 10 and len(likely) == 10 and not seen & likely
    index = counts.phrase_index
    assert not any(
        len(
            index.phrases["head"]
            .rows(
                word=index.forms("live").ids,
                partner=index.forms(word).ids,
                preposition=[counts.prepositions.index("in")],
            )
            .count
        )
        for word in likely
    )
    assert (frame["seen"] == (frame["count"] > 0)).all()
    assert frame[frame["seen"]].drop(columns="seen").to_dict("records") == counts.profile("live", "in", n=1000).to_dict(
        "records"
    )
    uses = counts.profile("in", model=model).query("role == 'use'")
    assert len(uses) > 4 and uses["share"].sum() == pytest.approx(1)
    assert any(word.split(" ... ")[1].startswith("[year]") for word in uses["word"])
