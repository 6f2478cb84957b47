"""The markup that is left in raw text: HTML's tags and entities, footnote marks, and WikiExtractor's remains.

Each pattern stays within a line and has a bounded length, so time is linear and chunks do not matter.
"""

import html
import re
from collections.abc import Callable, Iterable, Iterator
from html.entities import html5
from typing import NamedTuple

import numpy as np

from preptensor.text.words import HOLE
from preptensor.text.wrapping import SOFT

BLOCK_TAGS = frozenset(
    """address article aside blockquote body br caption center dd details div dl dt fieldset figcaption figure footer
    form h1 h2 h3 h4 h5 h6 head header hr html legend li main nav ol option p poem pre section summary table tbody td
    tfoot th thead title tr ul""".split()  # noqa: SIM905
)
INLINE_TAGS = frozenset(
    """a abbr b bdi big cite code del dfn em font i includeonly ins kbd mark noinclude nowiki onlyinclude q ref
    references s samp small span strike strong sub sup templatestyles time tt u var wbr""".split()  # noqa: SIM905
)
EMBEDDING_TAGS = frozenset({"img", "iframe", "video", "audio", "svg", "object"})

Cut = tuple[int, int, bytes]  # the start and end of some markup, and what stands in its place


class Rule(NamedTuple):
    trigger: bytes  # looking for one byte is many times faster than searching with a pattern
    pattern: re.Pattern[bytes]  # matched at the trigger
    replace: Callable[[re.Match[bytes]], bytes | None]
    back: int = 0  # bytes before the trigger that go too


def _tag(match: re.Match[bytes]) -> bytes | None:
    name = match["name"].decode().lower()
    if name in BLOCK_TAGS:
        return b"\n"
    if name in INLINE_TAGS or name == "o:p":  # Word's
        return b""
    return HOLE.encode() if name in EMBEDDING_TAGS or b"=" in match[0] else None


def _entity(match: re.Match[bytes]) -> bytes | None:
    name = match[1].decode()
    return html.unescape(f"&{name}").encode() if name[0] == "#" or name in html5 else None


def _tag_pattern(opening: bytes, closing: bytes) -> re.Pattern[bytes]:
    # Without "=", "a <b and c> d" would be a tag.
    attributes = rb"(?:[ \t\x1f\xc2\xa0]{1,40}[\w:-]{1,40} ?=(?:(?!%b|%b)[^\n\r]){0,1000})?" % (opening, closing)
    return re.compile(opening + rb"/?(?P<name>(?:o:)?[a-zA-Z]{1,14}\d?)" + attributes + rb" ?/?" + closing)


_RULES = [
    Rule(b"<", _tag_pattern(b"<", b">"), _tag),
    Rule(b"<", re.compile(rb"<(script|style)\b[^<>\n\r]{0,500}>[^\n\r]{0,5000}?</\1>", re.IGNORECASE), lambda _: b""),
    Rule(b"<", re.compile(rb"<!--[^<\n\r]{0,1000}?-->"), lambda _: b""),
    Rule(b"&", _tag_pattern(b"&lt;", b"&gt;"), _tag),
    Rule(b"&", re.compile(rb"&(?:amp;)?(\w{2,31};|#\d{1,7};|#[xX][\da-fA-F]{1,6};)"), _entity),
    Rule(b"[", re.compile(rb"(?<=\S)\[(?:\d{1,3}|(?:note|nb) \d{1,3}|citation needed|edit)\](?!\()"), lambda _: b""),
    Rule(b"[", re.compile(rb"\[\[(?:Category|File|Image):[^\[\n\r]{0,500}?\]\]"), lambda _: b""),
    Rule(b"]", re.compile(rb"\]\((?:https?://|[./#])[^\s()]{0,1000}+\)"), lambda _: b"]"),  # a Markdown link's target
    Rule(
        b"]", re.compile(rb"\]\([\w/.-]{1,200}\.(?:md|html?|png|jpe?g|gif|svg|pdf)(?:#[\w-]{1,200})?\)"), lambda _: b"]"
    ),
    Rule(b"\x1b", re.compile(rb"\x1b\[[\d;]{0,20}m"), lambda _: b""),  # a terminal's colours
    Rule(b"_", re.compile(rb"__(?:NO|FORCE)?(?:TOC|EDITSECTION|INDEX|GALLERY)__"), lambda _: b""),
    Rule(b"_", re.compile(rb"(?<=\bformula)_\d+"), lambda _: HOLE.encode(), len("formula")),
    Rule(b"_", re.compile(rb"(?<=\bcodice)_\d+"), lambda _: HOLE.encode(), len("codice")),
]
# A compound that was wrapped at its hyphen is whole again, but "pre- and post-war" stays apart.
_WRAPPED_COMPOUND = re.compile(rb"-(?<=[\w\x80-\xff]-)[ \t]*+\x1f++[ \t]*+(?!(?:and|or|to)[ \x1f])")


class Stripped(NamedTuple):
    """A text without its markup. From places[n] on, a byte stood shifts[n] later in the original."""

    text: bytes
    places: np.ndarray
    shifts: np.ndarray

    def original(self, spans: np.ndarray) -> np.ndarray:
        """Where (start, end) spans of `text` were. Markup beside a span stays outside it."""
        starts = spans[:, 0] + self.shifts[np.searchsorted(self.places, spans[:, 0], "right") - 1]
        ends = spans[:, 1] + self.shifts[np.searchsorted(self.places, spans[:, 1] - 1, "right") - 1]
        return np.column_stack([starts, np.maximum(starts, ends)])


def strip_markup(text: bytes) -> Stripped:
    return with_cuts(text, _cuts(text))


def with_cuts(text: bytes, cuts: Iterable[Cut]) -> Stripped:
    """Of cuts that overlap, the first and longest is made."""
    pieces, places, shifts, position = [], [-1], [0], 0
    for start, end, replacement in sorted(cuts, key=lambda cut: (cut[0], -cut[1])):
        if start >= position:
            pieces += [text[position:start], replacement]
            shifts.append(shifts[-1] + end - start - len(replacement))
            places.append(end - shifts[-1])
            position = end
    return Stripped(b"".join([*pieces, text[position:]]), np.array(places), np.array(shifts))


def _cuts(text: bytes) -> Iterator[Cut]:
    for trigger, pattern, replace, back in _RULES:
        position = text.find(trigger)
        while position >= 0:
            if (match := pattern.match(text, position)) and (replacement := replace(match)) is not None:
                yield position - back, match.end(), replacement
            position = text.find(trigger, position + 1)
    if SOFT in text:
        yield from ((match.start() + 1, match.end(), b"") for match in _WRAPPED_COMPOUND.finditer(text))
