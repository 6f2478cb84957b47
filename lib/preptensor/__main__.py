import sys

from preptensor.cli import main

sys.exit(main())
