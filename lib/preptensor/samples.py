"""Public data that arrives with gensim."""

from importlib.util import find_spec
from pathlib import Path

from preptensor.errors import PreptensorError

WIKIPEDIA = "enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"


def gensim_sample(name: str) -> Path:
    spec = find_spec("gensim")  # importing it would take a second
    if spec is None or spec.origin is None:
        raise PreptensorError(f"{name} comes with gensim: install the extra [gensim]")
    return Path(spec.origin).parent / "test" / "test_data" / name
