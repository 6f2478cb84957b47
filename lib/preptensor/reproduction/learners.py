"""Setting a fixed part of Write & Improve aside for development."""

from preptensor.storage import files
from preptensor.storage.folder import Folder
from preptensor.storage.paths import PathLike

_LEVELS = "ABC"
_SET_ASIDE = 8  # the last eighth of each level's sentences


def split_learners(source: PathLike, target: PathLike) -> tuple[str, str]:
    """Writes a training file and a development file into `target`, unless they are there, and returns their paths."""
    folder, parts = Folder(target), dict[str, list[str]]({"train.m2": [], "dev.m2": []})
    for level in _LEVELS:
        sentences = "\n".join(files.read_lines(Folder(source) / f"{level}.train.m2")).strip().split("\n\n")
        end = len(sentences) - len(sentences) // _SET_ASIDE
        parts["train.m2"] += sentences[:end]
        parts["dev.m2"] += sentences[end:]
    for name, sentences in parts.items():
        if not folder.has(name):
            folder.write_text(name, "\n\n".join(sentences) + "\n\n")
    return folder / "train.m2", folder / "dev.m2"
