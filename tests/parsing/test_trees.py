import random

import conllu
import nltk
import pytest

from generated import random_tree
from preptensor import PreptensorError, read_treebank
from preptensor.parsing.dependencies import from_dependencies, prepositional_phrases, to_conllu, to_dependencies
from preptensor.parsing.grammar import Grammar, named_steps
from preptensor.parsing.treebank import parse_trees
from preptensor.parsing.trees import PUNCTUATION, Tree, restore_punctuation

# Figure 1 of Collins (1996).
SMITH = """(S (NP (NP (NNP John) (NNP Smith)) (, ,) (NP (NP (DT the) (NN president)) (PP (IN of) (NP (NNP IBM)))) (, ,))
    (VP (VBD announced) (NP (PRP$ his) (NN resignation)) (NP (NN yesterday))) (. .))"""


@pytest.mark.parametrize("root", ["( {} )", "(ROOT {})", "(TOP\r\n{})", "\ufeff{}", "*x* Copyright *x*\n({})"])
def test_trees_as_they_come(tmp_path, root):
    tree = "(S-TPC=2\n (NP-SBJ-1 (-NONE- *T*-1))\n\n (ADVP|PRT (RB 1\\/2))"
    tree += " (PRN (-LRB- -LRB-) (NN \u200ax\u200ay) (-RRB- -RCB-)))"
    (tmp_path / "a.MRG").write_bytes(root.format(tree).encode())
    (tmp_path / "README").write_text("Not a tree")
    (read,) = read_treebank(tmp_path)
    assert str(read) == "(S (ADVP (RB 1/2)) (PRN (-LRB- -LRB-) (NN xy) (-RRB- })))"
    assert [token.word for token in read.leaves()] == ["1/2", "(", "xy", "}"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("(S (NN a))\n( (S (NN b) )\n( (S (NN c)) )", "line 2: the tree that starts here lacks a closing"),
        ("(S (NN a))\n\n(S (NN b)", "line 3: the tree that starts here lacks a closing"),
        ("(S (NN a)))", "line 1: a closing bracket has no opening one"),
        ("(S\n(NN two words))", "line 2: 'two' stands outside"),
        ("(S (NN a) (NP ))", r"\(NP\) is empty"),
        ("(S " * 300, "over 200 brackets deep"),
        ("", "holds no trees"),
    ],
)
def test_malformed_trees_are_named(tmp_path, text, cause):
    (tmp_path / "bad.mrg").write_text(text)
    with pytest.raises(PreptensorError, match=f"bad.mrg.*{cause}"):
        read_treebank(tmp_path)


def test_the_papers_example():
    (tree,) = parse_trees(SMITH)
    tokens = to_dependencies(tree)
    assert [(t.word, tokens[t.head - 1].word if t.head else None, *t.relation) for t in tokens if t.reduced] == [
        ("Smith", "announced", "NP", "S", "VP"),
        ("president", "Smith", "NP", "NP", "NP"),
        ("of", "president", "PP", "NP", "NP"),
        ("IBM", "of", "NP", "PP", "IN"),
        ("announced", None, "S"),
        ("resignation", "announced", "NP", "VP", "VBD"),
        ("yesterday", "announced", "NP", "VP", "VBD"),
    ]
    assert [[tokens[n].word for n in found] for found in prepositional_phrases(tokens)] == [["president", "of", "IBM"]]


@pytest.mark.parametrize("seed", range(40))
def test_a_tree_survives_every_trip(seed):
    tree = Tree("S", [random_tree(random.Random(seed), 1 + seed % 14)])
    assert from_dependencies(to_dependencies(tree)) == tree
    assert list(parse_trees(str(tree))) == [tree]
    assert nltk.Tree.fromstring(str(tree)).pformat(10**6) == str(tree)

    (sentence,) = conllu.parse(to_conllu(tree))
    assert [(t["form"], t["head"]) for t in sentence] == [(t.word, t.head) for t in to_dependencies(tree)]
    assert sentence.to_tree().token["deprel"] == "root"

    steps = named_steps(tree, flat=False)
    grammar = Grammar.of([tree], [steps])
    (bare,) = grammar.trees(grammar.numbered(steps), [t for t in tree.leaves() if t.label not in PUNCTUATION])
    assert restore_punctuation(bare, tree.leaves()) == tree
