"""Refusing a decomposition that would not fit in memory, before anything is loaded."""

from preptensor import machine
from preptensor.counting.counts import Counts
from preptensor.errors import PreptensorError
from preptensor.settings import Decompose
from preptensor.simd import padded

_FACTOR_COPIES = 7  # U and W, and the most that a sweep or the refinement holds beside them
_BYTES_PER_ENTRY = {("als", False): 12, ("als", True): 21, ("weighted", False): 14, ("weighted", True): 18}
_BYTES_PER_ENTRY["likelihood", True] = 24


def check_memory(counts: Counts, settings: Decompose) -> None:
    words, _, slices = counts.shape
    entries = counts.manifest["totals"]["entries"]
    if (least := settings.min_triple_count) > 1:
        entries = sum(len(part[0]) for name in counts.slice_names for part in counts.parts(name, least))
        if not entries:
            raise PreptensorError(f"no triple occurs {least} times; lower --min-triple-count")
    entries *= 1 if counts.ordered else 2
    tensor = entries * _BYTES_PER_ENTRY[settings.method, counts.ordered] + 8 * words * slices
    if settings.method == "weighted":  # a fiber is cut into at least one piece for each core
        tensor += entries * min(machine.cores() // 3, 22)
    factors = 4 * _FACTOR_COPIES * words * padded(settings.rank) + 100 * settings.rank**2
    available = machine.available_memory()
    if tensor + factors > available:
        raise PreptensorError(
            f"this needs about {(tensor + factors) / 1e9:.1f} GB of memory ({tensor / 1e9:.1f} for the tensor, "
            f"{factors / 1e9:.1f} for the factors) and {available / 1e9:.1f} GB is free; lower --rank, raise "
            "--min-triple-count, count again with a lower --max-vocab, or use a larger machine"
        )
