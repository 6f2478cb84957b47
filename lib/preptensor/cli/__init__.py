"""The `preptensor` command, which the scripts in jobs/ also run."""

import os
import sys
from collections.abc import Sequence

from preptensor.cli.commands import COMMANDS
from preptensor.cli.parser import build_parser
from preptensor.errors import PreptensorError
from preptensor.progress import say


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        if "PYSPARK_GATEWAY_PORT" in os.environ:
            from preptensor.spark.session import join_submission

            join_submission()
        options = vars(build_parser(COMMANDS).parse_args(arguments))
        options.pop("run")(**options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (PreptensorError, OSError) as error:
        say(f"preptensor: error: {' '.join(str(error).splitlines())}")
        return 1
    except MemoryError:
        say("preptensor: error: out of memory; use a smaller input or a larger machine")
        return 1
    except KeyboardInterrupt:
        say("preptensor: interrupted; run the same command again to finish")
        return 130
    return 0
