"""Phrase-structure trees, and the parts of the Penn Treebank's conventions that everything shares."""

from collections.abc import Collection, Iterator

import msgspec

PUNCTUATION = frozenset([",", ":", "``", "''", "."])  # the tags that the model and EVALB both pass over
TOP = "TOP"
PARTIAL = "PARTIAL"  # the root of a sentence that has only pieces of a parse

_ESCAPES = {"(": "-LRB-", ")": "-RRB-", "{": "-LCB-", "}": "-RCB-", "[": "-LSB-", "]": "-RSB-"}


class Tree(msgspec.Struct, gc=False):  # a dataclass would be much of the time that parsing takes
    """A constituent, or with a `word` a tagged token."""

    label: str
    children: list["Tree"] = msgspec.field(default_factory=list)
    word: str | None = None

    def __str__(self) -> str:
        inside = " ".join(map(str, self.children)) if self.word is None else escape(self.word)
        return f"({self.label} {inside})"

    def leaves(self) -> list["Tree"]:
        return [node for node in self.nodes() if node.word is not None]

    def nodes(self) -> Iterator["Tree"]:
        """Parents first, from left to right."""
        waiting = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    def without(self, tags: Collection[str]) -> "Tree | None":
        """Less the tokens with these tags, and the constituents that this empties. Tokens are shared, not copied."""
        if self.word is not None:
            return None if self.label in tags else self
        children = [kept for child in self.children if (kept := child.without(tags))]
        return Tree(self.label, children) if children else None


def escape(word: str) -> str:
    if "(" in word or ")" in word:
        return word.replace("(", _ESCAPES["("]).replace(")", _ESCAPES[")"])
    return word


def unescape(word: str) -> str:
    if "B-" in word:
        for bracket, name in _ESCAPES.items():
            word = word.replace(name, bracket)
    return word.replace("\\/", "/").replace("\\*", "*")
