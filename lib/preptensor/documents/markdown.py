"""The markup of Markdown, found by tree-sitter."""

import re
from collections.abc import Iterator

import tree_sitter_markdown
from tree_sitter import Language, Node, Parser

from preptensor.documents.prose import BREAK, GONE, OPAQUE, SPACE
from preptensor.errors import PreptensorError
from preptensor.text.markup import Cut

LONGEST_PARAGRAPH = 100_000  # bytes; the parser's time on broken markup grows with the square of this

_PROSE_BLOCKS = ("inline", "pipe_table_cell")
_LINKS = ("inline_link", "full_reference_link", "collapsed_reference_link", "shortcut_link")
_STAND_INS = dict.fromkeys(("code_span", "latex_block", "image", "uri_autolink", "email_autolink"), OPAQUE) | {
    "emphasis_delimiter": GONE,
    "hard_line_break": SPACE,
}
_LINE_END = re.compile(rb"\r\n?|\n")
_HTML_CODE = re.compile(rb"<(code|kbd|samp|tt)\b[^>]{0,200}>.{0,1000}?</\1>", re.DOTALL)


def markdown_cuts(data: bytes, name: str) -> Iterator[Cut]:
    blocks = Parser(Language(tree_sitter_markdown.language()))
    inlines = Parser(Language(tree_sitter_markdown.inline_language()))
    position, waiting = 0, [blocks.parse(data).root_node]
    while waiting:
        node = waiting.pop()
        if node.type not in _PROSE_BLOCKS:
            waiting += reversed(node.named_children)
            continue
        start, end = node.byte_range
        if end - start > LONGEST_PARAGRAPH:
            raise PreptensorError(f"{name}, line {node.start_point[0] + 1}: a paragraph has over 100,000 bytes")
        yield position, start, BREAK
        yield from ((*child.byte_range, GONE) for child in node.named_children if child.type == "block_continuation")
        yield from ((*match.span(), SPACE) for match in _LINE_END.finditer(data, start, end))
        yield from ((*match.span(), OPAQUE) for match in _HTML_CODE.finditer(data, start, end))
        for first, last, stand_in in _inline_cuts(inlines.parse(data[start:end]).root_node):
            yield start + first, start + last, stand_in
        position = end
    yield position, len(data), BREAK


def _inline_cuts(root: Node) -> Iterator[Cut]:
    waiting = [root]
    while waiting:
        node = waiting.pop()
        texts = [child for child in node.named_children if child.type == "link_text"]
        if node.type in _STAND_INS:
            yield *node.byte_range, _STAND_INS[node.type]
        elif node.type == "backslash_escape":
            yield node.start_byte, node.start_byte + 1, GONE
        elif node.type not in _LINKS:
            waiting += node.named_children
        elif not texts or (texts[0].text or b"").startswith(b"^"):  # a footnote's mark
            yield *node.byte_range, GONE
        else:
            yield node.start_byte, texts[0].start_byte, GONE
            yield texts[0].end_byte, node.end_byte, GONE
            waiting += texts
