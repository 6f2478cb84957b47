"""The `preptensor` command, which the scripts in jobs/ also run."""

import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext

from preptensor.cli.commands import COMMANDS
from preptensor.cli.parser import build_parser
from preptensor.errors import PreptensorError
from preptensor.progress import say

# These report a missing key or an unreachable store with errors of their own.
_STORE_CLIENTS = ("botocore", "aiobotocore", "aiohttp", "gcsfs", "google")


def main(arguments: Sequence[str] | None = None) -> int:
    try:
        on_a_node = _join_submission()
        options = vars(build_parser(COMMANDS).parse_args(arguments))
        with _cluster_mode(options.get("output")) if on_a_node else nullcontext():
            options.pop("run")(**options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except MemoryError:
        say("preptensor: error: out of memory; use a smaller input or a larger machine")
        return 1
    except KeyboardInterrupt:
        say("preptensor: interrupted; run the same command again to finish")
        return 130
    except Exception as error:
        if not (isinstance(error, PreptensorError | OSError) or type(error).__module__.startswith(_STORE_CLIENTS)):
            raise
        say(f"preptensor: error: {' '.join(str(error).splitlines())}")
        return 1
    return 0


def _join_submission() -> bool:
    if "PYSPARK_GATEWAY_PORT" not in os.environ:  # spark-submit sets it
        return False
    from preptensor.spark.session import join_submission

    return join_submission()


def _cluster_mode(output: str | None) -> AbstractContextManager:
    from preptensor.spark.session import spark_context

    if output and "://" not in output:
        raise PreptensorError(
            f"in cluster mode {output} is on the driver's own disk, which vanishes with it; write to s3://, gs:// "
            "or hdfs://, or spell a shared mount as file://"
        )
    return spark_context()  # even if no executor is needed: YARN fails an application that makes none
