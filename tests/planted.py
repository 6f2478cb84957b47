"""A tiny language whose verbs, nouns and prepositions go together by known rules."""

import numpy as np

VERBS = {"depends": "on", "listens": "to", "comes": "from", "deals": "with"}
NOUNS = {"cup": "of", "need": "for", "rise": "in", "attack": "against"}
CHILDREN = [f"thing{letter}" for letter in "abcdefgh"]
RULES = VERBS | NOUNS


def sentences(number, seed, error_rate=0.0):
    random = np.random.default_rng(seed)
    for _ in range(number):
        head, child = random.choice(list(RULES)), random.choice(CHILDREN)
        preposition = RULES[head]
        if random.random() < error_rate:
            preposition = f"({random.choice([p for p in RULES.values() if p != preposition])}*/{preposition})"
        yield f"{'She' if head in VERBS else 'One'} {head} {preposition} the {child} today."


def rrr_lines(number, seed):
    random = np.random.default_rng(seed)
    for _ in range(number):
        verb, noun, label = random.choice(list(VERBS)), random.choice(list(NOUNS)), random.choice(["V", "N"])
        yield f"0 {verb} {noun} {RULES[verb if label == 'V' else noun]} {random.choice(CHILDREN)} {label}"


def treebank_lines(number, seed, heads=None):
    """A phrase attaches to the verb or the noun whose preposition it has. `heads` replaces both by other words."""
    for line in rrr_lines(number, seed):
        _, verb, noun, preposition, child, label = line.split()
        phrase = f"(PP (IN {preposition}) (NP (DT the) (NN {child})))"
        thing = f"(NP (DT a) (NN {noun}))"
        rest = f"{thing} {phrase}" if label == "V" else f"(NP {thing} {phrase})"
        if heads:
            rest, verb = rest.replace(noun, heads[1]).replace(f"IN {preposition}", "IN by"), heads[0]
        yield f"( (S (NP-SBJ (PRP She)) (VP (VBZ {verb}) {rest}) (. .)) )"
