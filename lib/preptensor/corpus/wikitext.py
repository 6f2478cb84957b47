"""Removing MediaWiki's markup in linear time. The parsing libraries take quadratic time when it is unclosed.

What may have stood for words in a sentence, such as a template or a formula, leaves the mark REMOVED. Entities are
left for the tokeniser. No pattern can run past the start of another match of itself.
"""

import re

import numpy as np

from preptensor.corpus.wikinesting import without_elements, without_links, without_tables, without_templates
from preptensor.text.markup import BLOCK_TAGS, INLINE_TAGS
from preptensor.text.words import HOLE, REMOVED

_EXTERNAL_LINK = re.compile(r"\[(?:(?:https?|ftp):)?//[^\s\[\]]*+ ?(?:([^\[\]\n]*+)\])?")
_TAG = re.compile(r"</?([a-zA-Z]+\d?)(?:[\s/][^<>\n]*+>|>|(?= ))")
_NOT_PROSE_LINE = re.compile(r"\n(?:=[^\n]*= *+(?=\n)|[ ]*+[|!][^\n]*+)")  # a heading, or an unclosed table's row
_EMPHASIS, _SWITCH = re.compile(r"''+"), re.compile(r"__[A-Z]++__")
_HOLES = re.compile(rf"{REMOVED}[ {REMOVED}]*+")


def prose(markup: str) -> str:
    data = np.frombuffer(f"\n{markup}\n".encode(), np.uint8).copy()
    text = str(without_links(without_tables(without_templates(without_elements(data)))).data, "utf-8")
    text = _EXTERNAL_LINK.sub(lambda match: match[1] or HOLE, text)
    text = _TAG.sub(_tag, text)
    text = _SWITCH.sub("", _EMPHASIS.sub("", _NOT_PROSE_LINE.sub("", text)))
    return _HOLES.sub(_hole, text)


def _hole(match: re.Match[str]) -> str:
    """One mark for a run of them; none for an infobox or the like, which stands between sentences."""
    before = match.string[max(0, match.start() - 8) : match.start()].rstrip(" *#:")
    following = match.string[match.end()]
    goes_on = following.islower() or (following.isdigit() and not before.endswith("\n"))
    is_between = before.endswith(("\n", ".", "!", "?")) and not goes_on
    return "" if is_between else f"{REMOVED} "


def _tag(match: re.Match[str]) -> str:
    name = match[1].lower()
    is_comparison = name not in INLINE_TAGS and re.fullmatch(r"<[a-z](?= |$)[^=]*", match[0])  # as in "x<y and z>0"
    return "\n" if name in BLOCK_TAGS else match[0] if is_comparison else ""
