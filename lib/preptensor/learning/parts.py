"""Storing a trained system as arrays and text, with no pickle."""

from typing import Any

import numpy as np

from preptensor.storage.folder import Finished, Folder

FILES = ("part-*.npy", "part-*.json")
Parts = dict[str, Any]  # each value is an array, a list of arrays, or plain data


def write_parts(folder: Folder, parts: Parts) -> dict[str, Any]:
    """Returns what the manifest must hold for `read_parts`."""
    layout: dict[str, Any] = {}
    for name, value in parts.items():
        if isinstance(value, np.ndarray):
            folder.write_array(file := f"part-{name}.npy", value)
            layout[name] = file
        elif isinstance(value, list) and value and isinstance(value[0], np.ndarray):
            layout[name] = list(write_parts(folder, {f"{name}-{n}": a for n, a in enumerate(value)})["parts"].values())
        else:
            folder.write_json(file := f"part-{name}.json", value)
            layout[name] = file
    return {"parts": layout}


def read_parts(folder: Finished) -> Parts:
    def read(file: str | list[str]) -> Any:
        if isinstance(file, list):
            return list(map(read, file))
        return folder.read_array(file) if file.endswith(".npy") else folder.read_json(file)

    folder.mention_revision()
    return {name: read(file) for name, file in folder.manifest["parts"].items()}
