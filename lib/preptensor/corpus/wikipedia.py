"""The prose of a Wikipedia XML dump, with its sentence ends, short words and digits kept."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree

import mwparserfromhell
from mwparserfromhell import nodes
from mwparserfromhell.wikicode import Wikicode

from preptensor.errors import PreptensorError

_NOT_PROSE = {"ref", "references", "table", "gallery", "math", "chem", "timeline", "imagemap", "score"}
_NOT_PROSE |= {"source", "syntaxhighlight", "pre", "graph", "hiero", "templatestyles"}
_NOT_ARTICLE = re.compile(r"\s*((?i:file|image|media|category)|[a-z]{2,3}(-[a-z]+)*|simple)\s*:")
_INNER_TEMPLATE = re.compile(r"\{\{(?<!\{\{\{)[^{}<]*+\}\}")
_SIMPLE_REFERENCE = re.compile(r"<ref\b[^<>]*+(?:(?<=/)>|>[^<]*+</ref>)")
_SIMPLE_LINK = re.compile(r"\[\[(?:[^\[\]{}<|:\n]*+\|)?([^\[\]{}<|:\n]++)\]\]")
_LEFT_OVER = re.compile(r"'{2,}|__[A-Z]+__")  # bold and italic marks, and switches such as __TOC__


def article_text(pages: bytes, path: str) -> str:
    """The text of the articles among whole <page> elements. Redirects and other namespaces have none."""
    start, end = pages.find(b"<page>"), pages.rfind(b"</page>")
    if start < 0 or end < 0:
        return ""
    try:
        root = ElementTree.fromstring(b"<pages>" + pages[start:end] + b"</page></pages>")
    except ElementTree.ParseError as error:
        raise PreptensorError(f"{path} is not a well-formed Wikipedia dump: {error.msg}") from None
    articles = (
        page.findtext("revision[last()]/text", "")
        for page in root
        if page.findtext("ns", "0") == "0" and page.find("redirect") is None
    )
    # Unbalanced quote marks are common, and would make the parser give up on the markup around them.
    parsed = (mwparserfromhell.parse(_thinned(markup), skip_style_tags=True) for markup in articles)
    return "\n".join(_LEFT_OVER.sub("", "".join(_prose(code))) for code in parsed)


def _thinned(markup: str) -> str:
    """Resolves the simplest references, templates and links. The parser's time goes into an object for each."""
    return _SIMPLE_LINK.sub(r"\1", _SIMPLE_REFERENCE.sub("", _INNER_TEMPLATE.sub("", markup)))


def _prose(code: Wikicode) -> Iterator[str]:
    for node in code.nodes:
        if isinstance(node, nodes.Text):
            yield node.value
        elif isinstance(node, nodes.Wikilink):
            if not _NOT_ARTICLE.match(str(node.title)):
                yield from _prose(node.text or node.title)
        elif isinstance(node, nodes.ExternalLink):
            if node.title:
                yield from _prose(node.title)
        elif isinstance(node, nodes.HTMLEntity):
            yield node.normalize().encode(errors="replace").decode()
        elif isinstance(node, nodes.Tag):
            name = str(node.tag).lower()
            if name == "br":
                yield "\n"
            elif name not in _NOT_PROSE and node.contents:
                yield from _prose(node.contents)
