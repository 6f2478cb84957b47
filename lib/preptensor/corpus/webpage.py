"""The text that a browser shows of an HTML page."""

import re

from lxml import etree

from preptensor.text.markup import BLOCK_TAGS
from preptensor.text.words import REMOVED

_UNSEEN = {"title", "script", "style", "template", "noscript", "rt", "rp", "datalist"}
_NOT_WORDS = {"img", "svg", "math", "canvas", "video", "audio", "iframe", "object", "input", "select", "textarea"}
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)
_DECLARED = re.compile(rb"<meta[^<>]{1,200}charset|<\?xml[^<>]{1,100}encoding", re.IGNORECASE)


class _Page:
    """A target for lxml's parser, which then builds no tree and so has no limit on depth."""

    def __init__(self) -> None:
        self._blocks: list[list[str]] = [[]]
        self._skipped_depth = self._preformatted = 0

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        is_hidden = "hidden" in attributes or _HIDDEN_STYLE.search(attributes.get("style", ""))
        if self._skipped_depth or is_hidden or tag in _UNSEEN:
            self._skipped_depth += 1
        elif tag in _NOT_WORDS:
            self._blocks[-1].append(f" {REMOVED} ")
            self._skipped_depth = 1
        elif tag == "br":
            self._blocks[-1].append("\n")
        elif tag in BLOCK_TAGS:
            self._blocks.append([])
            self._preformatted += tag == "pre"

    def end(self, tag: str) -> None:
        if self._skipped_depth:
            self._skipped_depth -= 1
        elif tag in BLOCK_TAGS and tag != "br":
            self._blocks.append([])
            self._preformatted -= tag == "pre"

    def data(self, text: str) -> None:
        if not self._skipped_depth:
            self._blocks[-1].append(text if self._preformatted else re.sub(r"\s+", " ", text))

    def close(self) -> list[str]:
        return [text for block in self._blocks if (text := "".join(block)).replace(REMOVED, "").strip()]


def visible_paragraphs(page: bytes) -> list[str]:
    """The page is UTF-8 unless it says otherwise. A byte that does not fit becomes U+FFFD."""
    encoding = None if _DECLARED.search(page, 0, 4096) else "utf-8"
    return etree.fromstring(page, etree.HTMLParser(target=_Page(), encoding=encoding, huge_tree=True))
