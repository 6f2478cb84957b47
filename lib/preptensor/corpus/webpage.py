"""The text that a browser shows of an HTML page."""

import re

import webencodings
from lxml import etree

from preptensor.text.markup import BLOCK_TAGS, EMBEDDING_TAGS
from preptensor.text.words import HOLE, REMOVED

_UNSEEN = {"title", "script", "style", "template", "noscript", "rt", "rp", "datalist"}
_NOT_WORDS = EMBEDDING_TAGS | {"math", "canvas", "input", "select", "textarea"}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_NOT_BELIEVED = {"utf-16le", "utf-16be", "replacement", "x-user-defined"}
_CONTROLS = {"a", "button", "label"}  # a style sheet sets these apart where they touch
_DECLARED = re.compile(
    rb"""(?:<meta[^<>]{1,200}charset|<\?xml[^<>]{1,100}encoding)\s*=[\s"']*([\w-]+)""", re.IGNORECASE
)


class _Page:
    """A target for lxml's parser, which then builds no tree and so has no limit on depth."""

    def __init__(self) -> None:
        self._blocks: list[list[str]] = [[]]
        self._skipped_depth = self._preformatted = 0
        self._follows_control = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        is_hidden = "hidden" in attributes or _HIDDEN_STYLE.search(attributes.get("style", ""))
        if self._skipped_depth or is_hidden or tag in _UNSEEN:
            self._skipped_depth += 1
        elif tag in _NOT_WORDS:
            self._blocks[-1].append(HOLE)
            self._skipped_depth = 1
        elif tag == "br":
            self._blocks[-1].append("\n")
        elif tag in _CONTROLS and self._follows_control:
            self._blocks[-1].append(" ")
        elif tag in BLOCK_TAGS:
            self._blocks.append([])
            self._preformatted += tag == "pre"

    def end(self, tag: str) -> None:
        self._follows_control |= tag in _CONTROLS
        if self._skipped_depth:
            self._skipped_depth -= 1
        elif tag in BLOCK_TAGS and tag != "br":
            self._blocks.append([])
            self._preformatted -= tag == "pre"

    def data(self, text: str) -> None:
        self._follows_control = False
        if not self._skipped_depth:
            text = text.replace("<", "< ")  # a tag that the page shows is text, so it must not look like markup
            self._blocks[-1].append(text if self._preformatted else re.sub(r"\s+", " ", text))

    def close(self) -> list[str]:
        return [text for block in self._blocks if (text := "".join(block)).replace(REMOVED, "").strip()]


def visible_paragraphs(page: bytes, is_utf8: bool) -> list[str]:
    """A page that is not UTF-8 is read as it declares. A byte that does not fit becomes U+FFFD."""
    # lxml would stop at such a byte without a word, so it is given UTF-8.
    text = page if is_utf8 else page.decode(_declared_encoding(page), "replace").encode()
    return etree.fromstring(text, etree.HTMLParser(target=_Page(), encoding="utf-8", huge_tree=True))


def _declared_encoding(page: bytes) -> str:
    declared = _DECLARED.search(page, 0, 4096)
    encoding = webencodings.lookup(declared[1].decode()) if declared else None  # labels as browsers take them
    return encoding.codec_info.name if encoding and encoding.name not in _NOT_BELIEVED else "utf-8"
