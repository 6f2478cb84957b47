import nbformat
import pytest
from nbclient import NotebookClient

import preptensor
from processes import ROOT


def execute(name, folder, first_cell=None):
    (folder / "notebooks").mkdir()
    notebook = nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4)
    notebook.cells[1].source = first_cell or notebook.cells[1].source
    NotebookClient(notebook, resources={"metadata": {"path": folder / "notebooks"}}).execute()
    return [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]


@pytest.mark.parametrize(("name", "figures"), [("slices", 5), ("model", 2), ("errors", 0)])
def test_notebooks_run_on_the_demo(name, figures, demo, tmp_path):
    (tmp_path / "output").mkdir()
    (tmp_path / "output/demo").symlink_to(demo)
    outputs = execute(name, tmp_path)
    assert sum("image/png" in output for output in outputs) == figures
    assert any("<table" in output.get("text/html", "") for output in outputs)


def test_the_errors_notebook_shows_a_report(language, tmp_path):
    (tmp_path / "test").write_text("0 deals cup with thinga N\n")
    paths = [language / "model", language / "train.rrr", tmp_path / "test", tmp_path / "output/report"]
    preptensor.evaluate_attachment(*paths, system="paper")
    assert "thinga" in execute("errors", tmp_path, 'REPORT = "../output/report"')[-1]["text/plain"]
