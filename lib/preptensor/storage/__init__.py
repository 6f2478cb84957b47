"""Where files live, and how an output folder becomes finished."""
