"""Runs the examples of the README and of the first-run page, in order, as a reader would type them."""

import re
import shutil
import sys

import pytest

import planted
from preptensor.samples import gensim_sample
from processes import ROOT, run


@pytest.mark.parametrize(
    "page", ["README.md", "docs/first-run.md", pytest.param("docs/correction.md", marks=pytest.mark.full_judge)]
)
def test_the_examples_run(page, demo, tmp_path):
    (tmp_path / "output").mkdir()
    (tmp_path / "output/demo").symlink_to(demo)
    (tmp_path / "jobs").symlink_to(ROOT / "jobs")
    for folder in ("my-text", "my-treebank"):
        (tmp_path / folder).mkdir()
    shutil.copy(gensim_sample("lee_background.cor"), tmp_path / "my-text")
    (tmp_path / "my-treebank/trees").write_text("\n".join(planted.treebank_lines(50, 0)))
    (tmp_path / "essay.txt").write_text("It depends of the weather.")
    blocks = re.findall(r"```(sh|python)\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    assert len(blocks) > 1
    for language, code in blocks:
        # The tests themselves run under make, in the environment that these lines set up.
        code = re.sub(r"(?m)^(make|source|pip) .*", "", code)
        if "correction" not in page:  # only that page's test has the default judge
            code = re.sub(r"(?m)^preptensor correct essay.txt *(#.*)?$", "", code)
        done = run(*(["bash", "-ec"] if language == "sh" else [sys.executable, "-c"]), code, cwd=tmp_path)
        assert done.returncode == 0, done.stdout
