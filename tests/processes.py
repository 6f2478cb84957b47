"""Running the product as a user does."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
BIN = Path(sys.executable).parent


def environment(**changes):
    return os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"} | changes


def run(*arguments, cwd=ROOT, stdin=None, **changes):
    command = list(map(str, arguments))
    options = {"cwd": cwd, "env": environment(**changes), "input": stdin, "timeout": 300, "text": True}
    return subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)
