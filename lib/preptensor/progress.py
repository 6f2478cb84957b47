"""Progress and notes go to standard error, so that results can be piped."""

import sys
from typing import Any


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def bar(label: str, total: int, unit: str) -> Any:
    from tqdm import tqdm

    layout = "{desc:<18}{percentage:3.0f}%|{bar:24}| {n_fmt}/{total_fmt} {unit} [{elapsed}<{remaining}]"
    return tqdm(desc=label, total=total, unit=unit, bar_format=layout, mininterval=0.5)
