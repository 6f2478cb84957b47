"""Progress and notes go to standard error, so that results can be piped. Work never fails for want of a log."""

import sys
from contextlib import suppress
from functools import cache
from typing import Any


class _Log:
    encoding = "utf-8"

    @staticmethod
    def write(text: str) -> None:
        with suppress(OSError, ValueError, AttributeError):  # its reader has gone, its disk is full, or it is closed
            sys.stderr.write(text)
            sys.stderr.flush()


def say(message: str) -> None:
    _Log.write(message + "\n")


say_once = cache(say)


def bar(label: str, total: int, unit: str) -> Any:
    from tqdm import tqdm

    layout = "{desc:<18}{percentage:3.0f}%|{bar:24}| {n_fmt}/{total_fmt} {unit} [{elapsed}<{remaining}]"
    return tqdm(desc=label, total=total, unit=unit, bar_format=layout, mininterval=0.5, file=_Log())
