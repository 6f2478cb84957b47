"""Removing MediaWiki's markup in linear time. The parsing libraries take quadratic time when it is unclosed.

What may have stood for words in a sentence, such as a template or a formula, leaves the mark REMOVED. Entities are
left for the tokeniser. No pattern can run past the start of another match of itself.
"""

import re
from collections.abc import Callable

from preptensor.text.markup import BLOCK_TAGS, INLINE_TAGS
from preptensor.text.words import HOLE, REMOVED

_DEEPEST = 40

# Elements whose content is not prose, and what each leaves.
_ELEMENTS = dict.fromkeys(["ref", "references", "templatestyles", "includeonly"], "")
_ELEMENTS |= dict.fromkeys(["math", "chem", "ce", "hiero", "score", "source", "syntaxhighlight", "nowiki"], HOLE)
_ELEMENTS |= dict.fromkeys(["table", "gallery", "timeline", "imagemap", "pre", "graph", "mapframe"], "\n")
_ELEMENT_START = re.compile(rf"<(?:!--|((?i:{'|'.join(_ELEMENTS)}))\b[^<>]*+>)")
_ELEMENT_ENDS = {name: re.compile(rf"</(?i:{name})\s*>") for name in _ELEMENTS} | {"comment": re.compile("-->")}
_ELEMENT_ENDS["ref"] = re.compile(r"</(?i:ref)\s*>|(?P<next><(?i:ref)\b[^<>/]*+>)")  # the end may be the next note's

# Notes stand beside a sentence, so the words around them are true neighbours.
_NOTE = re.compile(
    r"\s*(?i:sfn\w*|efn[\w-]*|refn?|rp?|cn|fact|citation needed|clarify|dubious|when|who|which|by whom|anchor|sic|"
    r"page needed|dead link|failed verification|better source[\w ]*+)\s*(\||$)"
)
_MARKS = {"nbsp": " ", "spaces": " ", "'": "'", "'s": "'s", "ndash": "–", "mdash": "—", "snd": " – ", "spnd": " – "}
_NOT_SHOWN = re.compile(r"\s*(?i:file|image|media|category)\s*:")
_OTHER_WIKI = re.compile(r"\s*([a-z]{2,3}(-[a-z]+)*|simple)\s*:")

_INNER_TEMPLATE = re.compile(r"\{\{([^{}]*+)\}\}")
_SIMPLE_LINK = re.compile(r"\[\[(?:[^\[\]|:\n]*+\|)?([^\[\]|:\n]++)\]\]")
_TEMPLATE_MARK, _LINK_MARK = re.compile(r"(\{\{|\}\})"), re.compile(r"(\[\[|\]\](?!\](?!\])))")
_TABLE_MARK = re.compile(r"(\n[ :]*+\{\||\n *+\|\})")
_EXTERNAL_LINK = re.compile(r"\[(?:(?:https?|ftp):)?//[^\s\[\]]*+ ?(?:([^\[\]\n]*+)\])?")
_TAG = re.compile(r"</?([a-zA-Z]+\d?)(?:[\s/][^<>\n]*+>|>|(?= ))")
_NOT_PROSE_LINE = re.compile(r"\n(?:=[^\n]*= *+(?=\n)|[ ]*+[|!][^\n]*+)")  # a heading, or an unclosed table's row
_EMPHASIS, _SWITCH = re.compile(r"''+"), re.compile(r"__[A-Z]++__")
_HOLES = re.compile(rf"{REMOVED}[ {REMOVED}]*+")


def prose(markup: str) -> str:
    text = _without_elements(f"\n{markup}\n")
    text = _nested(_INNER_TEMPLATE.sub(lambda match: _template(match[1]), text), _TEMPLATE_MARK, "{{", _template)
    text = _nested(text, _TABLE_MARK, "{|", lambda _: "\n")
    text = _nested(_SIMPLE_LINK.sub(r"\1", text), _LINK_MARK, "[[", _link)
    text = _EXTERNAL_LINK.sub(lambda match: match[1] or HOLE, text)
    text = _TAG.sub(_tag, text)
    text = _SWITCH.sub("", _EMPHASIS.sub("", _NOT_PROSE_LINE.sub("", text)))
    return _HOLES.sub(_hole, text)


def _without_elements(text: str) -> str:
    """Less comments, and the elements that hold no prose. Those do not nest."""
    pieces, position, unclosed = [], 0, set()
    while start := _ELEMENT_START.search(text, position):
        name = start[1].lower() if start[1] else "comment"
        pieces += [text[position : start.start()], _ELEMENTS.get(name, "")]
        position = start.end()
        if start[0][:-1].rstrip().endswith("/"):
            continue
        end = None if name in unclosed else _ELEMENT_ENDS[name].search(text, position)
        if not end:
            unclosed.add(name)  # so it is looked for only once
        if end and not end.lastgroup:
            position = end.end()
        else:  # the rest of its line goes
            position = text.index("\n", position - 1 if text[position - 1] == "\n" else position)
    return "".join([*pieces, text[position:]])


def _nested(text: str, marks: re.Pattern[str], opening: str, replace: Callable[[str], str]) -> str:
    """Replace what stands between each pair of marks, innermost first. A mark without a partner is dropped."""
    first, *rest = marks.split(text)
    levels = [[first]]
    for mark, following in zip(rest[::2], rest[1::2], strict=True):
        if mark.endswith(opening):
            if len(levels) < _DEEPEST:
                levels.append([])
        elif len(levels) > 1:
            inside = "".join(levels.pop())
            levels[-1].append(replace(inside))
        levels[-1].append(following)
    # The first line of an unclosed table or template holds its attributes or its name.
    return (" " if opening == "[[" else "\n|").join("".join(level) for level in levels)


def _hole(match: re.Match[str]) -> str:
    """One mark for a run of them; none for an infobox or the like, which stands between sentences."""
    before = match.string[max(0, match.start() - 8) : match.start()].rstrip(" *#:")
    following = match.string[match.end()]
    goes_on = following.islower() or (following.isdigit() and not before.endswith("\n"))
    is_between = before.endswith(("\n", ".", "!", "?")) and not goes_on
    return "" if is_between else f"{REMOVED} "


def _template(inside: str) -> str:
    return "" if _NOTE.match(inside) else _MARKS.get(inside, HOLE)


def _link(inside: str) -> str:
    title, _, text = inside.partition("|")
    return "" if _NOT_SHOWN.match(title) else text or ("" if _OTHER_WIKI.match(title) else title)


def _tag(match: re.Match[str]) -> str:
    name = match[1].lower()
    is_comparison = name not in INLINE_TAGS and re.fullmatch(r"<[a-z](?= |$)[^=]*", match[0])  # as in "x<y and z>0"
    return "\n" if name in BLOCK_TAGS else match[0] if is_comparison else ""
