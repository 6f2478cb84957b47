"""The profile of a word, of a word with one preposition, or of a preposition."""

from contextlib import nullcontext

import numpy as np
from threadpoolctl import threadpool_limits

from preptensor.model.model import Model
from preptensor.questions.answer import Answer, Row, Section, check_size
from preptensor.questions.index import Forms, PhraseIndex
from preptensor.questions.measures import log_dice
from preptensor.questions.tables import CHILD, HEAD, ROLES, PhraseRows
from preptensor.questions.unseen import Guesser
from preptensor.questions.uses import find_uses, phrase_text
from preptensor.storage.lookup import where

_PARTNERS, _LIKELY, _EXAMPLES = 5, 3, 3  # beside each row
_LISTED = 20  # words, unless more are asked for
_FEWEST_TO_GUESS = 10  # for the role that was not asked about
_MEASURES = ["count", "share", "log_dice"]


def profile(
    index: PhraseIndex, word: str, preposition: str | None, model: Model | None, exact: bool, n: int | None
) -> Answer:
    check_size(n)
    # For products this small, threads only wait for each other.
    with threadpool_limits(1, "blas") if model else nullcontext():
        return _profile(index, word, preposition, model, exact, n)


def _profile(
    index: PhraseIndex, word: str, preposition: str | None, model: Model | None, exact: bool, n: int | None
) -> Answer:
    if preposition is None and word in index.prepositions:
        return _of_preposition(index, index.prepositions.index(word), model, n or _LISTED)
    roles: tuple[str, ...] = ROLES
    if preposition is not None and word in index.prepositions and preposition not in index.prepositions:
        word, preposition, roles = preposition, word, (CHILD,)  # as in "in december"
    forms, guesser = index.forms(word, exact), Guesser(index, model) if model else None
    if preposition is None:
        return _of_word(index, forms, guesser, n)
    return _of_pair(index, forms, index.prepositions.index(preposition), roles, guesser, n or _LISTED)


def _typical(index: PhraseIndex, words: np.ndarray, counts: np.ndarray, frequency: int, n: int) -> list[Row]:
    """The words that go best with something that occurs `frequency` times. One sighting may be chance, so is last."""
    ids, sums = index.summed(words, counts)
    scores, total = log_dice(sums, frequency, index.shown_frequencies[ids]), counts.sum()
    typicality = scores + np.log2(sums) / 2  # logDice alone would favour rare words
    return [
        {"id": ids[k], "count": int(sums[k]), "share": float(sums[k] / total), "log_dice": float(scores[k])}
        for k in np.lexsort([-typicality, sums == 1])[:n]
    ]


def _of_word(index: PhraseIndex, forms: Forms, guesser: Guesser | None, n: int | None) -> Answer:
    headings = {HEAD: f"Prepositions that follow {forms.word}", CHILD: f"Prepositions that govern {forms.word}"}
    sections = [Section(headings[role], _prepositions(index, forms, role, guesser, n), ("role",)) for role in ROLES]
    columns = ["preposition", "role", *_MEASURES, "partners", *(["seen", "likely_unseen"] if guesser else [])]
    return Answer(forms.described, columns, sections, _facts(index, forms), commonest_first=True)


def _prepositions(index: PhraseIndex, forms: Forms, role: str, guesser: Guesser | None, n: int | None) -> list[Row]:
    totals = index.totals[role].rows(word=forms.ids)
    counts = np.bincount(totals.preposition, totals.count, len(index.prepositions)).astype(np.int64)
    listed = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)][:n]
    phrases, rows = index.phrases[role].rows(preposition=listed, word=forms.ids), []
    for number in listed:
        own, count = where(phrases, phrases.preposition == number), int(counts[number])
        partners = _typical(index, own.partner, own.count, count, _PARTNERS)
        rows.append(
            {
                "preposition": index.prepositions[number],
                "role": role,
                "count": count,
                "share": count / int(counts.sum()),
                "log_dice": float(log_dice(count, forms.frequency, index.occurrences[number])),
                "partners": [index.label(partner["id"]) for partner in partners],
                "seen": True,
                "likely_unseen": guesser.partners(forms, role, number, own, _LIKELY) if guesser else [],
            }
        )
    for number in guesser.prepositions(forms, role, counts) if guesser else ():
        assert guesser
        likely = guesser.partners(forms, role, number, where(phrases, np.empty(0, int)), _LIKELY)
        rows.append(_unseen(index, number, role) | {"partners": [], "likely_unseen": likely})
    return rows


def _unseen(index: PhraseIndex, number: int, role: str) -> Row:
    measures = {"count": 0, "share": 0.0, "log_dice": None}
    return {"preposition": index.prepositions[number], "role": role, "seen": False} | measures


def _of_pair(
    index: PhraseIndex, forms: Forms, number: int, roles: tuple[str, ...], guesser: Guesser | None, n: int
) -> Answer:
    preposition, sections = index.prepositions[number], []
    for role in roles:
        own = index.phrases[role].rows(preposition=[number], word=forms.ids)
        total, shared = int(own.count.sum()), {"preposition": preposition, "role": role, "seen": True}
        partners = sorted(_typical(index, own.partner, own.count, total, n), key=lambda row: -row["count"])
        rows = [shared | partner | {"partner": index.label(partner["id"])} for partner in partners]
        if guesser and (total >= _FEWEST_TO_GUESS or role == roles[0]):
            likely = guesser.partners(forms, role, number, own, max(1, n // 2))
            rows += [_unseen(index, number, role) | {"partner": partner} for partner in likely]
        pattern = f"{forms.word} {preposition} ..." if role == HEAD else f"... {preposition} {forms.word}"
        sections.append(Section(f"{pattern}: {total:,} times", rows, ("preposition", "role")))
    columns = ["preposition", "role", "partner", *_MEASURES, *(["seen"] if guesser else [])]
    return Answer(forms.described, columns, sections, _facts(index, forms), commonest_first=True)


def _of_preposition(index: PhraseIndex, number: int, model: Model | None, n: int) -> Answer:
    preposition, occurrences = index.prepositions[number], int(index.occurrences[number])
    by_head = index.phrases[HEAD].rows(preposition=[number])
    by_child = by_head._replace(word=by_head.partner, partner=by_head.word)
    sections = [
        Section("Typical heads", _words_in_role(index, number, by_head, HEAD, n)),
        Section("Typical children", _words_in_role(index, number, by_child, CHILD, n)),
    ]
    if model:
        uses = [{"role": "use", "log_dice": None} | use for use in find_uses(index, model, number, by_head)]
        sections.append(Section("Main uses, as the model groups them", uses))
    for section in sections:
        section.rows = [row | {"preposition": preposition} for row in section.rows]
        section.implied = ("preposition", "role")
    notes = [] if model else ["With --model, the profile also groups the preposition's uses."]
    columns = ["preposition", "role", "word", *_MEASURES, "examples"]
    return Answer(f"{preposition}: {occurrences:,} occurrences", columns, sections, {"frequency": occurrences}, notes)


def _words_in_role(index: PhraseIndex, number: int, phrases: PhraseRows, role: str, n: int) -> list[Row]:
    rows = _typical(index, phrases.word, phrases.count, index.occurrences[number], n)
    phrases = phrases._replace(word=index.shown_as[phrases.word])
    phrases = where(phrases, np.isin(phrases.word, [row["id"] for row in rows]))
    for row in rows:
        own = where(phrases, phrases.word == row["id"])
        pairs = [(row["id"], one["id"]) for one in _typical(index, own.partner, own.count, row["count"], _EXAMPLES)]
        examples = [phrase_text(index, number, *(pair if role == HEAD else pair[::-1])) for pair in pairs]
        row |= {"role": role, "word": index.label(row["id"]), "examples": examples}
    return sorted(rows, key=lambda row: -row["count"])


def _facts(index: PhraseIndex, forms: Forms) -> Row:
    return {"word": forms.word, "forms": [index.words[number] for number in forms.ids], "frequency": forms.frequency}
