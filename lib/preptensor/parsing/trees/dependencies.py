"""Trees as dependencies labelled <modifier, parent, head>, and back."""

import msgspec

from preptensor.parsing.trees.heads import head_child, is_base_np
from preptensor.parsing.trees.tree import PUNCTUATION, Tree

PREPOSITION_TAGS = ("IN", "TO")


class Dependency(msgspec.Struct, gc=False):
    """One token. The triples alone cannot tell a flat phrase from a nested one, so `spine` and `level` do."""

    word: str
    tag: str
    head: int  # from 1; 0 for the sentence's head
    relation: tuple[str, ...]  # (modifier, parent, head), or for the sentence's head the root's label
    spine: tuple[str, ...]  # the constituents that this token heads, lowest first
    level: int  # which of its head's constituents it belongs to, from 0
    reduced: bool  # whether it is in the reduced sentence: no punctuation, and of a base NP only the head


def to_dependencies(tree: Tree) -> list[Dependency]:
    rows: list[Dependency] = []

    def visit(node: Tree, in_base_np: bool) -> int:
        if node.word is not None:
            rows.append(Dependency(node.word, node.label, 0, (), (), 0, node.label not in PUNCTUATION))
            return len(rows) - 1
        in_base_np = in_base_np or is_base_np(node)
        heads, chosen = [visit(child, in_base_np) for child in node.children], head_child(node)
        head, head_label = rows[heads[chosen]], node.children[chosen].label
        for number, child in zip(heads, node.children, strict=True):
            if (row := rows[number]) is not head:
                row.head, row.relation = heads[chosen] + 1, (child.label, node.label, head_label)
                row.level, row.reduced = len(head.spine), row.reduced and not in_base_np
        head.spine += (node.label,)
        return heads[chosen]

    rows[visit(tree, False)].relation = (tree.label,)
    return rows


def from_dependencies(tokens: list[Dependency]) -> Tree:
    modifiers: dict[tuple[int, int], list[int]] = {}
    for number, token in enumerate(tokens, 1):
        modifiers.setdefault((token.head, token.level), []).append(number)

    def build(number: int) -> Tree:
        token = tokens[number - 1]
        tree = Tree(token.tag, word=token.word)
        for level, label in enumerate(token.spine):
            members = sorted([number, *modifiers.get((number, level), ())])
            tree = Tree(label, [tree if member == number else build(member) for member in members])
        return tree

    return build(modifiers[0, 0][0])


def prepositional_phrases(tokens: list[Dependency]) -> list[tuple[int, int, int]]:
    """(head, preposition, child) for each PP that modifies a word, as places from 0."""
    children: dict[int, int] = {}
    for number, token in enumerate(tokens):
        if 0 < token.head <= number and token.relation[1] == "PP" and token.tag not in (*PUNCTUATION, "CC"):
            children.setdefault(token.head - 1, number)
    return [
        (token.head - 1, number, children[number])
        for number, token in enumerate(tokens)
        if token.head and token.relation[0] == "PP" and token.tag in PREPOSITION_TAGS and number in children
    ]
