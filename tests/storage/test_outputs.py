import pytest

from preptensor import PreptensorError
from preptensor.storage.folder import Finished
from preptensor.storage.manifest import REVISIONS
from preptensor.storage.outputs import Recipe, produce

RECIPE = Recipe("report", ("a.txt", "b.txt"), {"size": 1}, {})


def fill(claim):
    claim.write_text("a.txt", "whole")
    return {}


def crash(claim):
    claim.write_text("b.txt", "half")
    raise RuntimeError


def die(folder, monkeypatch):
    """As if killed, with no time to clear up."""
    with monkeypatch.context() as patch, pytest.raises(RuntimeError):
        patch.setattr("preptensor.storage.outputs._clear_up", lambda *_: None)
        produce(folder, RECIPE, crash)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_same_recipe_is_up_to_date_and_another_is_refused(tmp_path, capsys):
    produce(tmp_path, RECIPE, fill)
    before = contents(tmp_path)
    assert set(before) == {"a.txt", "manifest.json", "_recipe.json"}
    produce(tmp_path, RECIPE, crash)
    assert "up to date" in capsys.readouterr().err
    with pytest.raises(PreptensorError, match=r"other settings \(size\)"):
        produce(tmp_path, Recipe("report", RECIPE.names, {"size": 2}, {}), fill)
    with pytest.raises(PreptensorError, match="changed input"):
        produce(tmp_path, Recipe("report", RECIPE.names, {"size": 1}, {"file": "x"}), fill)
    assert contents(tmp_path) == before


def test_unfinished_output_is_refused_by_readers_and_redone(tmp_path, monkeypatch):
    die(tmp_path, monkeypatch)
    with pytest.raises(PreptensorError, match="unfinished"):
        Finished(tmp_path)
    produce(tmp_path, RECIPE, fill)
    assert set(contents(tmp_path)) == {"a.txt", "manifest.json", "_recipe.json"}


@pytest.mark.parametrize("name", ["notes.txt", "a.txt", "manifest.json", ".hidden"])
def test_someone_elses_files_are_never_touched(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(PreptensorError, match=r"holds other files|not made by preptensor"):
        produce(tmp_path, RECIPE, fill)
    assert contents(tmp_path) == {name: b"{}"}


def test_a_file_added_to_unfinished_output_is_kept(tmp_path, monkeypatch):
    die(tmp_path, monkeypatch)
    (tmp_path / "notes.txt").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(PreptensorError, match=r"such as notes\.txt"):
        produce(tmp_path, RECIPE, fill)
    assert contents(tmp_path) == before


def test_a_second_run_is_kept_out(tmp_path):
    def meet(claim):
        with pytest.raises(PreptensorError, match="another run is writing"):
            produce(tmp_path, RECIPE, crash)
        return fill(claim)

    assert produce(tmp_path, RECIPE, meet).manifest["files"] == {"a.txt": 5}


def test_damaged_output_is_made_again(tmp_path):
    produce(tmp_path, RECIPE, fill)
    (tmp_path / "a.txt").write_text("who")
    produce(tmp_path, RECIPE, fill)
    assert (tmp_path / "a.txt").read_text() == "whole"


def test_a_failed_run_leaves_nothing(tmp_path):
    with pytest.raises(RuntimeError):
        produce(tmp_path / "out", RECIPE, crash)
    assert not list(tmp_path.iterdir())


def test_a_revised_method_is_not_up_to_date_and_overwrites_nothing(tmp_path, monkeypatch):
    produce(tmp_path, RECIPE, fill)
    before = contents(tmp_path)
    monkeypatch.setitem(REVISIONS, "report", 99)
    with pytest.raises(PreptensorError, match="older method"):
        produce(tmp_path, RECIPE, fill)
    assert contents(tmp_path) == before and Finished(tmp_path).read_text("a.txt") == "whole"
