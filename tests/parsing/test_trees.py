import random

import conllu
import nltk
import numpy as np
import pytest

from generated import random_tree
from preptensor import PreptensorError, read_treebank
from preptensor.parsing.parses import Parses
from preptensor.parsing.training import prepare
from preptensor.parsing.trees.conllu import to_conllu
from preptensor.parsing.trees.dependencies import from_dependencies, prepositional_phrases, to_dependencies
from preptensor.parsing.trees.tree import PUNCTUATION, Tree
from preptensor.parsing.trees.treebank import parse_trees
from preptensor.settings import TrainParser
from reading import CASES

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

    (sentence,) = conllu.parse(to_conllu(to_dependencies(tree), 1))
    assert [(t["form"], t["head"]) for t in sentence] == [(t.word, t.head) for t in to_dependencies(tree)]
    assert sentence.to_tree().token["deprel"] == "root"

    grammar, tokens, tags, (example,) = prepare([tree], TrainParser())
    words = np.flatnonzero([tag not in PUNCTUATION for tag in tags])
    firsts = np.zeros(len(example.items), int)
    assert Parses(tokens, tags, np.arange(len(tags)), grammar, example.items, words, firsts).trees() == [tree]


def test_other_parsers_output(capsys):
    (ferry,) = read_treebank(CASES / "s1-root.mrg")
    assert ferry.label == "S" and read_treebank(CASES / "empty-parse.mrg") == [ferry, ferry]
    assert "empty-parse.mrg, line 2" in capsys.readouterr().err
    assert "(SBAR (WHADVP (WRB how)) (S (NP (DT the)" in str(read_treebank(CASES / "inner-bracket.mrg")[0])
