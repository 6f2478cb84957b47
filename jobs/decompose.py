"""Decompose counts, on the driver. The options are those of `preptensor decompose`."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "lib"))  # for a checkout
from preptensor.cli import main

sys.exit(main(["decompose", *sys.argv[1:]]))
