"""The markup of LaTeX, found by pylatexenc. What a macro holds is prose only if the macro is known to hold prose."""

import re
from collections.abc import Iterator
from typing import Any

import numpy as np
from pylatexenc import latexwalker, macrospec

from preptensor.documents.prose import BREAK, GONE, OPAQUE, SPACE
from preptensor.errors import PreptensorError
from preptensor.text.markup import Cut


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


_INLINE = _names("emph textbf textit textsl textsc textsf textrm textup textmd underline mbox enquote textcolor href")
_APART = _names("title part chapter section subsection subsubsection paragraph subparagraph caption footnote thanks")
_BREAKS = _names("item par maketitle newpage clearpage bibliography bibliographystyle input include includegraphics")
_SILENT = _names(
    """label index citep parencite autocite footcite noindent centering em it bf sl sc small large Large footnotesize
    bfseries itshape vspace hspace protect / - @"""
)
_SPACES = frozenset(" ,;\n\\") | {"quad", "qquad", "newline", "linebreak"}
_SPECIALS = {"~": SPACE, "``": b'"', "''": b'"'}
_ACCENTS = frozenset("'`^\"~=.cvuH")
_PROSE_ENVIRONMENTS = _names(
    """document abstract itemize enumerate description quote quotation center flushleft flushright figure table minipage
    frame block theorem lemma corollary proposition definition example remark proof acknowledgments acks appendices"""
)
_ARGUMENTS = {
    "{": _INLINE - {"textcolor", "href"} | {"thanks"},
    "{{": {"textcolor"},
    "*[{": _APART - {"thanks"},
}
# The parser would take a % or a $ in these for a comment or a formula.
_VERBATIM = re.compile(
    r"\\begin\{(lstlisting|minted|[vV]erbatim\*?|comment)\}.*?(?:\\end\{\1\}|\Z)"
    r"|\\(?:url|href|path)\{[^{}\n]*\}|\\(?:verb\*?|lstinline)([^\w\s{\[])[^\n]*?\2",
    re.DOTALL,
)
_WHITE_SPACE = re.compile(r"[ \t]*(?:\r\n?|\n)\s*")
_BLANK_LINE = re.compile(r"\n\s*\n|\r\s*\r")


def latex_cuts(data: bytes, name: str) -> list[Cut]:
    text = data.decode()
    parsed = _VERBATIM.sub(_harmless, text)
    context = latexwalker.get_default_latex_context_db()
    macros = [macrospec.MacroSpec(macro, shape) for shape, names in _ARGUMENTS.items() for macro in names]
    context.add_context_category("prose", [*macros, macrospec.MacroSpec("href", "{{")], prepend=True)
    try:
        nodes = latexwalker.LatexWalker(parsed, context, tolerant_parsing=True).get_latex_nodes()[0]
        bodies = [node for node in nodes if getattr(node, "environmentname", "") == "document"]
        preamble = [(0, bodies[0].pos, BREAK), (_end(bodies[0]), len(text), BREAK)] if bodies else []
        cuts = [*preamble, *_cuts(bodies[:1] or nodes)]
    except RecursionError:
        raise PreptensorError(f"{name}: braces are nested too deeply, or too many are never closed") from None
    # The parser counts characters, and a cut counts bytes.
    offsets = np.flatnonzero(np.frombuffer(data + b" ", np.uint8) & 0xC0 != 0x80).tolist()
    return [(offsets[start], offsets[end], stand_in) for start, end, stand_in in cuts if start < end]


def _harmless(match: re.Match[str]) -> str:
    macro = r"\href" if match[0].startswith(r"\href") else r"\z"
    return f"{macro}{{".ljust(len(match[0]) - 1, "z") + "}"


def _end(node: Any) -> int:
    return node.pos + node.len


def _cuts(nodes: list) -> Iterator[Cut]:
    taken_until = 0
    for number, node in enumerate(nodes):
        if node.pos < taken_until:
            continue
        match node:
            case latexwalker.LatexCharsNode():
                for space in _WHITE_SPACE.finditer(node.chars):
                    stand_in = BREAK if _BLANK_LINE.search(space[0]) else SPACE
                    yield node.pos + space.start(), node.pos + space.end(), stand_in
            case latexwalker.LatexGroupNode():
                yield from _holding(node, node.nodelist, GONE)
            case latexwalker.LatexEnvironmentNode() if node.environmentname.rstrip("*") in _PROSE_ENVIRONMENTS:
                yield from _holding(node, node.nodelist, BREAK)
            case latexwalker.LatexMacroNode() if node.macroname in _INLINE | _APART and _last_group(node):
                yield from _holding(node, _last_group(node).nodelist, GONE if node.macroname in _INLINE else BREAK)
            case latexwalker.LatexMacroNode():
                taken_until = _end_of_arguments(node, nodes, number + 1)
                yield node.pos, taken_until, _macro_stand_in(node)
            case latexwalker.LatexCommentNode():
                yield node.pos, _end(node), BREAK if _BLANK_LINE.search(node.comment_post_space) else GONE
            case latexwalker.LatexSpecialsNode():
                if node.specials_chars in _SPECIALS:
                    yield node.pos, _end(node), _SPECIALS[node.specials_chars]
            case _:
                yield node.pos, _end(node), OPAQUE


def _holding(node: Any, inner: list, edge: bytes) -> Iterator[Cut]:
    start, end = (inner[0].pos, _end(inner[-1])) if inner else (node.pos, node.pos)
    yield node.pos, start, edge
    yield from _cuts(inner)
    yield end, _end(node), edge


def _last_group(macro: Any) -> Any:
    arguments = macro.nodeargd.argnlist if macro.nodeargd else []
    return arguments[-1] if arguments and isinstance(arguments[-1], latexwalker.LatexGroupNode) else None


def _end_of_arguments(macro: Any, nodes: list, number: int) -> int:
    """The parser does not know most macros' arguments, so all brackets that follow without a space count as such."""
    end = _end(macro)
    while number < len(nodes) and not macro.macro_post_space:
        node = nodes[number]
        is_option = isinstance(node, latexwalker.LatexCharsNode) and re.fullmatch(r"\*?(\[[^\]]*\])*", node.chars)
        if not (is_option or isinstance(node, latexwalker.LatexGroupNode)):
            break
        end, number = _end(node), number + 1
    return end


def _macro_stand_in(macro: Any) -> bytes:
    name = macro.macroname
    if name in _ACCENTS:
        return "".join(filter(str.isalpha, macro.latex_verbatim()[2:])).encode()
    if name in ("%", "&", "$", "#"):
        return name.encode()
    return BREAK if name in _BREAKS else GONE if name in _SILENT else SPACE if name in _SPACES else OPAQUE
