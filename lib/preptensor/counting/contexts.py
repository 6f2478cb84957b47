"""The tokens around each preposition, by position. Correction and attachment learn from them."""

import numpy as np

from preptensor.counting.codes import BOUNDARY, FIRST_PREPOSITION, REACH
from preptensor.jit import kernel


@kernel
def gather_contexts(codes: np.ndarray, first: int, last: int) -> np.ndarray:
    """Column n holds the codes from REACH before the nth preposition to REACH after it, within its sentence."""
    places = np.flatnonzero(codes[first:last] <= FIRST_PREPOSITION) + first
    contexts = np.empty((2 * REACH + 1, len(places)), np.int32)
    for number, place in enumerate(places):
        contexts[REACH, number] = codes[place]
        for direction in (-1, 1):
            code = 0
            for step in range(1, REACH + 1):
                other = place + direction * step
                code = codes[np.uint64(other)] if code != BOUNDARY and 0 <= other < len(codes) else BOUNDARY
                contexts[np.uint64(REACH + direction * step), number] = code
    return contexts
