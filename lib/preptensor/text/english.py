"""What is known of English words without a parser: their classes and their inflections."""

import gzip
import re
from collections.abc import Iterable
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

# A MODIFIER may stand before the noun that heads its phrase. A DETERMINER always does, and a CLOSED word never.
CONTENT, MODIFIER, DETERMINER, CLOSED, NUMBER, YEAR = range(6)

_DETERMINERS = """a an the this these those my your his her its our their whose some any no each every either neither
    both all several many much more most few fewer less least other another such own same very only just even also
    not approximately nearly almost"""
# "May" is left out, because beside a preposition it is the month.
_CLOSED = """i me you he him she it we us they them myself yourself himself herself itself ourselves themselves mine
    yours hers ours theirs who whom which what whatever whoever when where why how whether that there here then so too
    and or but nor yet although whereas however be am is are was were been being have has had having do does did will
    would shall should can cannot could might must n't 's 'm 'd 're 've 'll including"""
_NUMERALS = """one two three four five six seven eight nine ten eleven twelve fifteen twenty thirty forty fifty sixty
    seventy eighty ninety hundred thousand"""
_NUMBER, _YEAR = re.compile(r"\d[\d.,]*"), re.compile(r"1[5-9]\d\d|20\d\d")
_LETTER_OR_DIGIT = re.compile(r"[^\W_]")


@cache
def _inflections() -> str:
    """LemmInflect's table, with lines of "lemma,kind,form,form/variant". Loading the library would take a second."""
    library = find_spec("lemminflect")
    assert library and library.origin
    return "\n" + gzip.decompress((Path(library.origin).parent / "resources/infl_lu.csv.gz").read_bytes()).decode()


def forms_of(word: str) -> list[str]:
    """The word, and the other forms of its verb or noun. One with its own entry, as "interested", is a lemma."""
    table, entries = _inflections(), []
    for found in re.finditer(rf"{re.escape(word)}(?<=[\n,/].{{{len(word)}}})(?=[\n,/])", table):
        line = table[table.rfind("\n", 0, found.start()) + 1 : table.find("\n", found.end())]
        lemma, kind, *forms = re.split("[,/]", line)
        if word in (lemma, *forms):
            entries.append((lemma, kind, forms))
    lemmas = {word} if any(lemma == word for lemma, _, _ in entries) else {lemma for lemma, _, _ in entries}
    lines = [line for lemma in sorted(lemmas) for line in re.findall(rf"\n{re.escape(lemma)},(?:noun|verb),.*", table)]
    forms = [form for line in lines for form in re.split("[,/]", re.sub(",(noun|verb),", ",", line.strip(), count=1))]
    return list(dict.fromkeys([word, *filter(None, forms)]))


def word_classes(words: Iterable[str]) -> np.ndarray:
    modifiers = re.findall(r"\n([^,\n]+),ad[jv],", _inflections().lower())
    known = dict.fromkeys([*modifiers, *_NUMERALS.split()], MODIFIER)
    known |= dict.fromkeys(_DETERMINERS.split(), DETERMINER) | dict.fromkeys(_CLOSED.split(), CLOSED)
    return np.array([known.get(word, CONTENT if word.isalpha() else _other_class(word)) for word in words], np.int8)


def _other_class(word: str) -> int:
    if _NUMBER.fullmatch(word):
        return YEAR if _YEAR.fullmatch(word) else NUMBER
    return CONTENT if _LETTER_OR_DIGIT.search(word) else CLOSED
