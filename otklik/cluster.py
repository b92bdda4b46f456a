"""A Dask cluster as an executor, from the `cluster` extra."""

import logging
from collections.abc import Iterator
from concurrent.futures import CancelledError, Executor
from contextlib import contextmanager
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from otklik.errors import OtklikError

WAIT_SECONDS = 30  # for the scheduler, and then for its first worker


@contextmanager
def cluster_pool(address: str, shared: Path) -> Iterator[Executor]:
    """Tasks name files instead of carrying them, so every worker must see the folder `shared` at the same path."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise OtklikError("--scheduler needs the cluster extra: pip install '.[cluster]' in the checkout") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # it logs a traceback for all that is reported below
    try:
        client = Client(address, timeout=WAIT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OtklikError(f"can't reach a Dask scheduler at {address}: {error}") from None
    with client:
        _check_workers(client, shared)
        executor = client.get_executor(pure=False)  # or Dask would hash each task to find one like it
        executor.slots = sum(client.nthreads().values())
        try:
            yield executor
        except KilledWorker:
            raise OtklikError("one task killed several of the cluster's workers, perhaps for lack of memory") from None
        except Exception as error:
            if isinstance(error, CancelledError) or client.status != "running":
                raise OtklikError(f"lost the Dask scheduler at {address}; run the command again to go on") from None
            raise


def _check_workers(client: Any, shared: Path) -> None:
    def look(path: str) -> tuple[str, bool]:  # nested, so that it is sent by value to a worker without Otklik
        try:
            return version("otklik"), Path(path).exists()
        except PackageNotFoundError:
            return "none", False

    try:
        client.wait_for_workers(1, WAIT_SECONDS)
    except TimeoutError:
        raise OtklikError(f"the Dask scheduler has no workers: run `dask worker {client.scheduler.address}`") from None
    with NamedTemporaryFile(dir=shared) as marker:
        for worker, (installed, sees) in client.run(look, marker.name).items():
            if installed != version("otklik"):
                raise OtklikError(f"the worker {worker} needs Otklik {version('otklik')}, and has {installed}")
            if not sees:
                raise OtklikError(f"the worker {worker} can't see {shared}: mount it there at the same path")
