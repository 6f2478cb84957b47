"""Reading Penn-style treebanks as they come."""

import posixpath
import re
from collections.abc import Iterator

from preptensor.errors import PreptensorError
from preptensor.parsing.trees.tree import TOP, Tree, unescape
from preptensor.progress import say
from preptensor.storage.files import read_lines
from preptensor.storage.inputs import InputFile, list_inputs
from preptensor.storage.paths import Paths
from preptensor.text.words import plain

MAX_DEPTH = 200
# A word may hold a typographic space, as some of CRAFT's do.
_PIECE = re.compile(r"\(\s*([^\s()]+)\s+([^\s()][^ \t\n()]*+)\s*\)|\(\s*([^\s()]*)|(\))|([^\s()]+)")
_NOT_TREES = re.compile(r"(readme|licen[cs]e|changes)(\..*)?|.*\.log", re.IGNORECASE)
_ROOTS = ("", "ROOT", "S1", TOP)
_HEADER = "*x*"  # the copyright lines of the Penn Treebank's files


def treebank_files(paths: Paths) -> list[InputFile]:
    return [file for file in list_inputs(paths) if not _NOT_TREES.fullmatch(posixpath.basename(file.path))]


def read_treebank(paths: Paths) -> list[Tree]:
    """Trees without function tags, traces or the bracket around the root."""
    files = treebank_files(paths)
    trees = [tree for file in files for tree in parse_trees("\n".join(read_lines(file.path)), file.path)]
    if not trees:
        raise PreptensorError(f"{files[0].path if files else 'the treebank'} holds no trees")
    return trees


def parse_trees(text: str, name: str = "the text") -> Iterator[Tree]:
    text = plain(re.sub(rf"(?m)^{re.escape(_HEADER)}.*", "", text))
    open_nodes: list[Tree] = []
    start = 0

    def malformed(position: int, problem: str) -> PreptensorError:
        return PreptensorError(f"{name}, line {text.count(chr(10), 0, position) + 1}: {problem}")

    for piece in _PIECE.finditer(text):
        tag, word, label, close, stray = piece.groups()
        if not open_nodes:
            start = piece.start()
        if stray:
            raise malformed(piece.start(), f"{stray[:40]!r} stands outside a (TAG word) pair")
        if close and not open_nodes:
            raise malformed(piece.start(), "a closing bracket has no opening one")
        if label is not None:
            # Inside a line, an unlabelled bracket is a slip; at a line's start, it begins the next tree.
            is_inner = not label and text[piece.start() - 1] != "\n"
            if open_nodes and label in _ROOTS and not is_inner:
                raise malformed(start, "the tree that starts here lacks a closing bracket or a label")
            if len(open_nodes) == MAX_DEPTH:
                raise malformed(start, f"the tree is over {MAX_DEPTH} brackets deep")
            open_nodes.append(Tree(_bare(label)))
            continue
        node = open_nodes.pop() if close else Tree(_bare(tag), word=unescape("".join(word.split())))
        if close and not node.children and node.label != TOP:
            raise malformed(piece.start(), f"({node.label}) is empty")
        if open_nodes:
            open_nodes[-1].children += node.children if node.label == TOP else [node]
        elif tree := node.without(["-NONE-"]):
            while tree.label == TOP and len(tree.children) == 1:
                tree = tree.children[0]
            yield tree
        else:  # a parser that fails writes (())
            say(f"Skipped the empty tree in {name}, line {text.count(chr(10), 0, start) + 1}.")
    if open_nodes:
        raise malformed(start, "the tree that starts here lacks a closing bracket")


def _bare(label: str) -> str:
    """NP-SBJ-1, NP=2 and ADVP|PRT are NP, NP and ADVP; -LRB- is itself."""
    if label in _ROOTS:
        return TOP
    return label if label[0] in "-=|" else label.partition("-")[0].partition("=")[0].partition("|")[0]
