import json
import textwrap
from collections import Counter
from itertools import pairwise

import pytest

from preptensor import sentences
from preptensor.samples import gensim_sample
from preptensor.text.wrapping import unwrap
from reading import CASES, read, saved

NEWS = gensim_sample("lee_background.cor").read_text().splitlines()[:120]


def wrapped(width, between="\n\n"):
    return between.join(textwrap.fill(paragraph, width) for paragraph in NEWS)


def neighbours(text):
    return Counter(pair for sentence in sentences(text) for pair in pairwise(["", *sentence, ""]))


@pytest.mark.parametrize("width", [40, 72, 100])
@pytest.mark.parametrize(("between", "end"), [("\n\n", "\n"), ("\n", "\n"), ("\n\n", " \r\n  ")])
def test_wrapped_news_gives_what_it_gives_unwrapped(width, between, end):
    expected = neighbours("\n\n".join(NEWS))
    assert (expected - neighbours(wrapped(width, between).replace("\n", end))).total() < expected.total() / 2000


def test_a_wrapped_story():
    text = (CASES / "wrapped.txt").read_text()
    assert len(sentences(text)) == 5
    assert sentences(text) == sentences("\n".join(" ".join(part.split()) for part in text.split("\n\n")))
    assert sentences("It depends\nof the season.") == [["it", "depends", "of", "the", "season"]]
    assert sentences("He is a well-\nknown pre-\nand post-war poet.") == sentences(
        "He is a well-known pre- and post-war poet."
    )


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(NEWS),
        "\n".join(" ".join(sentence) for sentence in sentences(NEWS[0])),
        "the cup of tea stood on the table in the corner of the room\n" * 30,
        "She moved to the U.S.\nPresident Lee came to meet her.\nHe was late.",
        "History of the town\nThe town was founded in 1200.",
        "# The long history of the town and of the people who built it\nSmith founded it.",
        "You will need these things:\nfour eggs\nsome milk\na cup of flour.",
        "Things to do, in order\n- buy a cup of flour\n- go to the market\n1. call on the baker\n2. rest at home.",
        "Man bites dog, say police\nPrices of tea rise again\nRain in the north today\nMayor quits over a bridge\n" * 5,
    ],
)
def test_other_line_ends_are_kept(text):
    assert unwrap(text.encode()) == text.encode()


def test_pre_tokenised_lines_are_kept(tmp_path):
    text = "It depends\nof the season ."
    assert len(sentences(text, tokenized=True)) == len(read(saved(tmp_path, "a", text), tokenized=True)) == 2


@pytest.mark.parametrize("between", ["\n\n", "\n", " "])
def test_the_division_of_a_file_does_not_matter(tmp_path, between):
    text = (wrapped(60, between) + "\nShort line\nof text.\n" * 50).replace("\n", "\r\n")
    expected = list(map(" ".join, sentences(text)))
    for sizes in [(10**9, 10**6), (10**9, 777), (3001, 10**6), (20_000, 9000)]:
        assert read(saved(tmp_path, "a.txt", text), *sizes) == expected
    assert read(saved(tmp_path, "a.jsonl", json.dumps({"text": text}))) == expected


HEADLINES = [
    "Police arrest man after chase in city centre, say reports",
    "Markets fall as investors worry about rates in Europe",
    "Scientists find water on distant planet near the star",
]


@pytest.mark.parametrize(
    "lines", [HEADLINES, [*HEADLINES, *HEADLINES[:2], HEADLINES[2] + "?"], [line.lower() for line in HEADLINES]]
)
def test_sentences_of_like_length_keep_their_lines(lines):
    assert len(sentences("\n".join(lines))) == len(lines)


def test_no_sentence_ends_in_an_article():
    assert len(sentences("He was appointed by the government of the\nUnited States in 1990.")) == 1
