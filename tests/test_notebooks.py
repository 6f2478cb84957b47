import nbformat
import pytest
from nbclient import NotebookClient

from processes import ROOT


@pytest.mark.parametrize(("name", "figures"), [("slices", 4), ("model", 2)])
def test_notebooks_run_on_the_demo(name, figures, demo, tmp_path):
    (tmp_path / "output").mkdir()
    (tmp_path / "output/demo").symlink_to(demo)
    (tmp_path / "notebooks").mkdir()
    notebook = nbformat.read(ROOT / f"notebooks/{name}.ipynb", 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "notebooks"}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == figures
