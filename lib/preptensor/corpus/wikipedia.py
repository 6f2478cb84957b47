"""The prose of a Wikipedia XML dump, with its sentence ends, short words and digits kept."""

from lxml import etree

from preptensor.corpus.wikitext import prose
from preptensor.errors import PreptensorError


def article_text(pages: bytes, path: str) -> str:
    """The text of the articles among whole <page> elements. Redirects and other namespaces have none."""
    start, end = pages.find(b"<page>"), pages.rfind(b"</page>")
    if start < 0 or end < 0:
        return ""
    try:
        root = etree.fromstring(
            b"".join([b"<pages>", pages[start:end], b"</page></pages>"]), etree.XMLParser(huge_tree=True)
        )
    except etree.XMLSyntaxError as error:
        raise PreptensorError(f"{path} is not a well-formed Wikipedia dump: {error.msg}") from None
    texts = root.xpath("page[(not(ns) or ns = '0') and not(redirect)]/revision[last()]/text")
    return "\n".join(prose(element.text or "") for element in texts)
