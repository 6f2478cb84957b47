"""Dependencies as CoNLL-U. The heads are Collins's, so a preposition and an auxiliary head their phrases."""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from preptensor.parsing.trees.dependencies import Dependency
from preptensor.parsing.trees.tree import PARTIAL, PUNCTUATION

_MARKS = frozenset([*PUNCTUATION, "-LRB-", "-RRB-", "HYPH"])
_UPOS = {"NN": "NOUN", "NNP": "PROPN", "NNPS": "PROPN", "VB": "VERB", "MD": "AUX", "JJ": "ADJ", "RB": "ADV"}
_UPOS |= {"WRB": "ADV", "IN": "ADP", "RP": "ADP", "TO": "PART", "POS": "PART", "CC": "CCONJ", "CD": "NUM", "UH": "INTJ"}
_UPOS |= dict.fromkeys(["DT", "PDT", "WDT"], "DET") | dict.fromkeys(["PRP", "PRP$", "WP", "WP$", "EX"], "PRON")
_UPOS |= dict.fromkeys(_MARKS, "PUNCT") | dict.fromkeys(["$", "#", "SYM"], "SYM")

_NOMINALS, _CLAUSES = ("NP", "NX", "NML", "NAC", "WHNP"), ("S", "SINV", "SQ")
_BY_MODIFIER = {"CC": "cc", "CONJP": "cc", "PRT": "compound:prt", "ADVP": "advmod", "RB": "advmod", "INTJ": "discourse"}
_IN_NOMINALS = {"DT": "det", "PDT": "det", "PRP$": "nmod:poss", "CD": "nummod", "QP": "nummod", "PP": "nmod"}
_IN_NOMINALS |= dict.fromkeys(["JJ", "JJR", "JJS", "ADJP", "VBN", "VBG"], "amod") | dict.fromkeys(["SBAR", "VP"], "acl")
_IN_NOMINALS |= dict.fromkeys(["NN", "NNS", "NNP", "NNPS", "NML", "NX"], "compound")


@lru_cache(1 << 12)
def _relation(modifier: str, parent: str, head: str) -> str:
    """The nearest universal relation, where the triple settles it."""
    if modifier in _MARKS:
        return "punct"
    if modifier in _BY_MODIFIER:
        return _BY_MODIFIER[modifier]
    if parent in _NOMINALS:
        return _IN_NOMINALS.get(modifier, "dep")
    if modifier == "NP":
        return "nsubj" if parent in _CLAUSES else "obj" if parent in ("VP", "PP") else "dep"
    if modifier == parent == head:
        return "conj"
    return "obl" if modifier == "PP" and parent in ("VP", "ADJP", *_CLAUSES) else "dep"


def to_conllu(
    tokens: list[Dependency],
    name: object,
    written: Sequence[str] | None = None,
    has_space: Sequence[bool] | None = None,
) -> str:
    """One sentence, with the `sent_id` `name`. By default its words are the tree's, with a space after each."""
    forms = [unicodedata.normalize("NFC", form) for form in written or [token.word for token in tokens]]
    spaces, lines, is_partial = has_space or [True] * len(tokens), [], False
    for number, (token, form, space) in enumerate(zip(tokens, forms, spaces, strict=True), 1):
        notes = [f"Level={token.level}"]
        if token.reduced:
            notes.append("Reduced=Yes")
        if not space:
            notes.append("SpaceAfter=No")
        if token.spine:
            notes.append(f"Spine={'+'.join(token.spine)}")
        if token.head:
            notes.append(f"Triple={'+'.join(token.relation)}")
        else:
            is_partial = token.relation[0] == PARTIAL
        upos = _UPOS.get(token.tag) or _UPOS.get(token.tag[:2], "X")
        relation = _relation(*token.relation) if token.head else "root"
        lines.append(f"{number}\t{form}\t_\t{upos}\t{token.tag}\t_\t{token.head}\t{relation}\t_\t{'|'.join(notes)}\n")
    text = "".join(form + " " * space for form, space in zip(forms, spaces, strict=True)).rstrip()
    return "".join([f"# sent_id = {name}\n# text = {text}\n", "# partial = yes\n" * is_partial, *lines, "\n"])
