"""Name and attach gold phrases. The options are those of `preptensor evaluate prepositions`."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "lib"))  # for a checkout
from preptensor.cli import main

sys.exit(main(["evaluate", "prepositions", *sys.argv[1:]]))
