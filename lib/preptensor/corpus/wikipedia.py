"""The prose of a Wikipedia XML dump, with its sentence ends, short words and digits kept."""

from xml.etree import ElementTree

from preptensor.corpus.wikitext import prose
from preptensor.errors import PreptensorError


def article_text(pages: bytes, path: str) -> str:
    """The text of the articles among whole <page> elements. Redirects and other namespaces have none."""
    start, end = pages.find(b"<page>"), pages.rfind(b"</page>")
    if start < 0 or end < 0:
        return ""
    try:
        root = ElementTree.fromstring(b"<pages>" + pages[start:end] + b"</page></pages>")
    except ElementTree.ParseError as error:
        raise PreptensorError(f"{path} is not a well-formed Wikipedia dump: {error.msg}") from None
    return "\n".join(
        prose(page.findtext("revision[last()]/text", ""))
        for page in root
        if page.findtext("ns", "0") == "0" and page.find("redirect") is None
    )
