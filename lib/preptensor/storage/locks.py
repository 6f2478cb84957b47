"""Keeping a second run out of a folder that one is writing."""

import os
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from preptensor.errors import PreptensorError
from preptensor.progress import say
from preptensor.storage import files
from preptensor.storage.folder import Folder
from preptensor.storage.paths import is_local

LOCK = ".lock"
HEARTBEAT_SECONDS = 10.0


def locked(folder: Folder) -> AbstractContextManager[None]:
    return _on_disk(folder) if is_local(folder.path) else _by_lease(folder)


@contextmanager
def _on_disk(folder: Folder) -> Iterator[None]:
    """The system frees this lock when its holder dies."""
    import filelock

    existed = os.path.isdir(folder.path)
    try:
        os.makedirs(folder.path, exist_ok=True)
        lock = filelock.FileLock(folder / LOCK).acquire(blocking=False)
    except filelock.Timeout:
        raise PreptensorError(f"another run is writing {folder.path}") from None
    except OSError as error:
        raise PreptensorError(f"cannot write {folder.path}: {error.strerror}") from None
    with lock:
        try:
            yield
        finally:
            with suppress(OSError):
                os.remove(folder / LOCK)
                if not existed:
                    os.rmdir(folder.path)  # succeeds only if the run left nothing


@contextmanager
def _by_lease(folder: Folder) -> Iterator[None]:
    """An object store has no locks, so the holder keeps rewriting a file. One that stays the same is a dead run's."""
    name, finished = uuid.uuid4().hex, threading.Event()

    def holder() -> str | None:
        with suppress(PreptensorError):
            return files.read_text(folder / LOCK)
        return None

    def beat() -> None:
        while not finished.wait(HEARTBEAT_SECONDS):
            with suppress(PreptensorError):  # the next beat may get through
                folder.write_text(LOCK, f"{name} {time.time()}")

    if first := holder():
        say(f"Waiting {3 * HEARTBEAT_SECONDS:.0f} s to see whether the run that was writing {folder.path} is alive.")
        for _ in range(12):
            time.sleep(HEARTBEAT_SECONDS / 4)
            if holder() not in (first, None):
                raise PreptensorError(f"another run is writing {folder.path}")
    folder.write_text(LOCK, name)
    time.sleep(HEARTBEAT_SECONDS / 20)  # of two runs that start together, the later to write goes on
    if holder() != name:
        raise PreptensorError(f"another run is writing {folder.path}")
    heart = threading.Thread(target=beat, daemon=True)
    heart.start()
    try:
        yield
    finally:
        finished.set()
        heart.join()
        with suppress(OSError):
            folder.remove(LOCK)
