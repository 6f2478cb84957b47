"""Head rules (after Magerman 1995 and Collins 1999), and base NPs."""

from functools import lru_cache

from preptensor.parsing.trees.tree import PUNCTUATION, Tree

BASE_NP = "NPB"
NOMINAL = frozenset(["NN", "NNP", "NNPS", "NNS", "NX", "POS", "JJR"])

# Each rule is a direction ("<" searches from the right) and labels; the first rule that finds a child wins.
_NOUN_PHRASE = ["< " + " ".join(sorted(NOMINAL)), "> NP NML", "< $ ADJP PRN", "< CD", "< JJ JJS RB QP"]
_PRIORITIES = {
    "ADJP": "> NNS QP NN $ ADVP JJ VBN VBG ADJP JJR NP JJS DT FW RBR RBS SBAR RB",
    "ADVP": "< RB RBR RBS FW ADVP TO CD JJR JJ IN NP JJS NN",
    "CONJP": "< CC RB IN",
    "LST": "< LS",
    "NAC": "> NN NNS NNP NNPS NP NAC EX $ CD QP PRP VBG JJ JJS JJR ADJP FW",
    "PP": "< IN TO VBG VBN RP FW PP",
    "PRN": "> S SINV VP NP PP",
    "PRT": "< RP",
    "QP": "> $ IN NNS NN JJ RB DT CD QP JJR JJS",
    "RRC": "< VP NP ADVP ADJP PP",
    "S": "> TO IN VP S SBAR ADJP UCP NP",
    "SBAR": "> WHNP WHPP WHADVP WHADJP IN DT S SQ SINV SBAR FRAG",
    "SBARQ": "> SQ S SINV SBARQ FRAG",
    "SINV": "> VBZ VBD VBP VB MD VP S SINV ADJP NP",
    "SQ": "> VBZ VBD VBP VB MD VP SQ",
    "VP": "> TO VBD VBN MD VBZ VB VBG VBP VP ADJP NN NNS NP",
    "WHADJP": "> CC WRB JJ ADJP",
    "WHADVP": "< CC WRB",
    "WHNP": "> WDT WP WP$ WHADJP WHPP WHNP",
    "WHPP": "< IN TO FW",
    "FRAG": "<",
    "UCP": "<",
}
_RULES = {label: [f"{rule[0]} {child}" for child in rule.split()[1:]] or [rule] for label, rule in _PRIORITIES.items()}
_RULES |= dict.fromkeys(["NP", BASE_NP, "NX", "NML"], _NOUN_PHRASE)


def head_child(tree: Tree) -> int:
    """Which child is the head."""
    return _head_of(tree.label, *[child.label for child in tree.children])


@lru_cache(1 << 16)
def _head_of(parent: str, *children: str) -> int:
    labels = ["NP" if label == BASE_NP else label for label in children]
    places = [n for n, label in enumerate(labels) if label not in PUNCTUATION] or list(range(len(labels)))
    rules = _RULES.get(parent, [">"])
    found = (n for rule in rules for n in _in_order(places, rule) if labels[n] in rule.split()[1:])
    head = next(found, _in_order(places, rules[0])[0])
    # Of two conjuncts, the first is the head, except in a flat noun phrase.
    number = places.index(head)
    if number > 1 and labels[places[number - 1]] == "CC" and labels[head] not in NOMINAL:
        return places[number - 2]
    return head


def _in_order(places: list[int], rule: str) -> list[int]:
    return places[::-1] if rule[0] == "<" else places


def is_base_np(tree: Tree) -> bool:
    """An NP with no other inside it, except a possessor."""
    return tree.label == "NP" and tree.word is None and not _holds_np(tree)


def _holds_np(tree: Tree) -> bool:
    for child in tree.children:
        if child.children and (
            child.children[-1].label != "POS" if child.label in ("NP", BASE_NP) else _holds_np(child)
        ):
            return True
    return False


def mark_base_nps(tree: Tree, flat: bool) -> Tree:
    """A copy with base NPs labelled BASE_NP. If `flat`, they hold just their tokens, and a possessor stands apart."""
    if tree.word is not None:
        return tree
    has_possessor = any(node.label == "NP" and node is not tree for node in tree.nodes()) if flat else False
    if is_base_np(tree) and not has_possessor:
        return Tree(BASE_NP, tree.leaves() if flat else [mark_base_nps(child, flat) for child in tree.children])
    return Tree(tree.label, [mark_base_nps(child, flat) for child in tree.children])
