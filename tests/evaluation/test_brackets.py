import os
from pathlib import Path

import pytest

from preptensor.evaluation.brackets import agreement, parseval
from preptensor.parsing.trees.treebank import parse_trees

DATA = os.environ.get("PREPTENSOR_DATA")


def test_the_rules_of_collins_prm():
    gold = "(TOP (S (NP-SBJ (NP (N a))) (VP (V b) (PRT (R c)) (NP (D d) (N e)) (X (-NONE- *))) (. .)))"
    test = "(S (NP (N a)) (VP (V b) (NP (ADVP (R c)) (D d)) (V e) (. .)))"
    assert agreement(*parse_trees(gold + test)) == (6, 4, 6, 5, 1, 5, 4)


@pytest.mark.skipif(not DATA, reason="needs PREPTENSOR_DATA, the folder with evalb/")
def test_agreement_with_evalbs_own_sample():
    names = ("sample.gld", "sample.tst", "sample.COLLINS.rsl")
    gold, test, result = (Path(DATA, "evalb", name).read_text().splitlines() for name in names)
    valid = [row for row in map(str.split, result) if len(row) == 12 and row[2] == "0"]
    found = []
    for row in valid:
        texts = [lines[int(row[0]) - 1] for lines in (gold, test)]
        trees = [next(parse_trees(text if text.startswith("(TOP") else f"({text})")) for text in texts]
        found.append(agreement(*trees))
        assert found[-1][1:] == tuple(map(int, row[5:11]))
    names = [
        "recall",
        "precision",
        "f1",
        "complete_match",
        None,
        "no_crossing",
        "two_or_fewer_crossing",
        "tagging_accuracy",
    ]
    for title, subset in (("-- All --", found), ("-- len<=40 --", [one for one in found if one.length <= 40])):
        for name, line in zip(names, result[result.index(title) + 5 :], strict=False):
            value = 100 * parseval(subset)[name] if name else parseval(subset)["crossing_brackets"]
            assert value == pytest.approx(float(line.split("=")[1]), abs=0.006)
    assert len(found) == 16
