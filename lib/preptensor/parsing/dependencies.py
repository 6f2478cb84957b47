"""Trees as dependencies labelled <modifier, parent, head>, and back."""

from typing import NamedTuple

from preptensor.parsing.heads import head_child, is_base_np
from preptensor.parsing.trees import PARTIAL, PUNCTUATION, Tree

PREPOSITION_TAGS = ("IN", "TO")
_UPOS = {"NN": "NOUN", "NNP": "PROPN", "NNPS": "PROPN", "VB": "VERB", "MD": "AUX", "JJ": "ADJ", "RB": "ADV"}
_UPOS |= {"WRB": "ADV", "IN": "ADP", "RP": "ADP", "TO": "PART", "POS": "PART", "CC": "CCONJ", "CD": "NUM", "UH": "INTJ"}
_UPOS |= dict.fromkeys(["DT", "PDT", "WDT"], "DET") | dict.fromkeys(["PRP", "PRP$", "WP", "EX"], "PRON")
_UPOS |= dict.fromkeys([*PUNCTUATION, "-LRB-", "-RRB-", "HYPH"], "PUNCT") | dict.fromkeys(["$", "#", "SYM"], "SYM")


class Dependency(NamedTuple):
    """One token. The triples alone cannot tell a flat phrase from a nested one, so `spine` and `level` do."""

    word: str
    tag: str
    head: int  # from 1; 0 for the sentence's head
    relation: tuple[str, ...]  # (modifier, parent, head), or for the sentence's head the root's label
    spine: tuple[str, ...]  # the constituents that this token heads, lowest first
    level: int  # which of its head's constituents it belongs to, from 0
    reduced: bool  # whether it is in the reduced sentence: no punctuation, and of a base NP only the head


def to_dependencies(tree: Tree) -> list[Dependency]:
    rows: list[dict] = []

    def visit(node: Tree, in_base_np: bool) -> int:
        if node.word is not None:
            reduced = node.label not in PUNCTUATION
            rows.append({"word": node.word, "tag": node.label, "head": 0, "spine": (), "level": 0, "reduced": reduced})
            return len(rows) - 1
        in_base_np = in_base_np or is_base_np(node)
        heads, chosen = [visit(child, in_base_np) for child in node.children], head_child(node)
        head = rows[heads[chosen]]
        for number, child in zip(heads, node.children, strict=True):
            if number != heads[chosen]:
                relation = (child.label, node.label, node.children[chosen].label)
                rows[number] |= {"head": heads[chosen] + 1, "relation": relation, "level": len(head["spine"])}
                rows[number]["reduced"] &= not in_base_np
        head["spine"] += (node.label,)
        return heads[chosen]

    rows[visit(tree, False)]["relation"] = (tree.label,)
    return [Dependency(**row) for row in rows]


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


def to_conllu(tree: Tree) -> str:
    tokens = to_dependencies(tree)
    lines = [f"# text = {' '.join(token.word for token in tokens)}", *["# partial = yes"] * (tree.label == PARTIAL)]
    for number, token in enumerate(tokens, 1):
        upos = _UPOS.get(token.tag) or _UPOS.get(token.tag[:2], "X")
        relation = "root" if not token.head else "punct" if token.tag in PUNCTUATION else ":".join(token.relation)
        notes = [f"Spine={'+'.join(token.spine)}"] * bool(token.spine) + [f"Level={token.level}"]
        notes += ["Reduced=Yes"] * token.reduced
        lines.append(
            f"{number}\t{token.word}\t_\t{upos}\t{token.tag}\t_\t{token.head}\t{relation}\t_\t{'|'.join(notes)}"
        )
    return "\n".join(lines) + "\n\n"
