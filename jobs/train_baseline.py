"""Train word2vec or GloVe vectors. The options are those of `preptensor baseline`."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "lib"))  # for a checkout
from preptensor.cli import main

sys.exit(main(["baseline", *sys.argv[1:]]))
