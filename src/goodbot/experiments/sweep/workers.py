"""Where batches of runs are made: in processes on this machine, or on a Ray cluster."""

import logging
import multiprocessing
import os
import secrets
import shutil
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, as_completed
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest.mock import patch

from joblib.externals.loky import ProcessPoolExecutor
from numpy.typing import NDArray

from goodbot.errors import GoodbotError, import_extra, one_line
from goodbot.experiments.sweep.ledger import named_files, plug_in_sources
from goodbot.experiments.sweep.plan import Plan
from goodbot.experiments.sweep.runs import run_batch

# Sums come out differently on different numbers of threads, and the numbers must not depend on the machine's load.
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_DIED = "A worker died, perhaps for lack of memory. Run the same command again to resume, with fewer --workers."


class Batch(NamedTuple):
    """Some seeds of the plan's condition with this index."""

    condition: int
    seeds: Sequence[int]


Finished = Iterator[tuple[Batch, list[NDArray[Any]]]]


def run_locally(plan: Plan, batches: Sequence[Batch], workers: int) -> Finished:
    """Each batch with its results, as it finishes."""
    workers, unsent = min(workers, len(batches)), iter(batches)
    pool = ProcessPoolExecutor(workers, env=_ONE_THREAD, initializer=_follow_parent)
    sent: dict[Future[list[NDArray[Any]]], Batch] = {}
    try:
        for _ in batches:
            for batch in islice(unsent, 2 * workers - len(sent)):
                sent[pool.submit(run_batch, plan.folder, plan.conditions[batch.condition], batch.seeds)] = batch
            future = next(as_completed(sent))
            yield sent.pop(future), future.result()
    except BrokenProcessPool as error:
        raise GoodbotError(_DIED) from error
    finally:
        # loky prints a traceback if it is killed with work that is not yet in its queue, which holds two a worker.
        while not all(future.running() or future.done() for future in sent):
            time.sleep(0.01)
        pool.shutdown(kill_workers=True)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end if the parent is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent_id, parent = os.getppid(), multiprocessing.parent_process()

    def watch() -> None:
        if sys.platform == "win32" and parent:  # An orphan keeps its parent's id there.
            parent.join()
        else:
            while os.getppid() == parent_id:
                time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def run_on_ray(plan: Plan, batches: Sequence[Batch], workers: int, address: str) -> Finished:
    """The same on the cluster at an address. `local` starts one with `workers` CPUs, and stops it afterwards."""
    with TemporaryDirectory() as scratch:
        ray = _connect(address, workers, Path(scratch), _gather(plan, Path(scratch, "experiment")))
        try:
            remote = ray.remote(run_batch)
            waiting = {remote.remote(Path(), plan.conditions[b.condition], b.seeds): b for b in batches}
            while waiting:
                [done], _ = ray.wait(list(waiting))
                yield waiting.pop(done), ray.get(done)
        except ray.exceptions.RayError as error:
            cause = getattr(error, "cause", error)
            remedy = "Check that each node has this goodbot, then run the same command again to resume."
            ours = isinstance(cause, GoodbotError)
            raise GoodbotError(str(cause) if ours else f"Ray failed ({one_line(cause)}). {remedy}") from error
        finally:
            ray.shutdown()


def _gather(plan: Plan, bundle: Path) -> dict[str, Any]:
    """A runtime environment that carries the plug-ins, and the files in the experiment's folder, to every node."""
    places = {
        path: Path(*path.parts[-name.count(".") - 1 - (path.stem == "__init__") :])
        for path, name in plug_in_sources(plan).items()
        if not path.is_relative_to(Path(sys.prefix).resolve())
    }
    inside = (path for path in named_files(plan.conditions, plan.folder) if path.resolve().is_relative_to(plan.folder))
    places |= {path: path.resolve().relative_to(plan.folder) for path in inside}
    for path, place in places.items():
        (bundle / place).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(path, bundle / place)
    return {"env_vars": dict(_ONE_THREAD)} | ({"working_dir": str(bundle)} if places else {})


def _connect(address: str, workers: int, scratch: Path, runtime: dict[str, Any]) -> Any:
    options: dict[str, Any] = {}
    variables = {"RAY_USAGE_STATS_ENABLED": "0"}
    if address == "local":
        # Even with statistics off, Ray asks the cloud providers' metadata addresses which cloud it is on, unless it
        # finds this file in the home folder. The last variable keeps it on loopback.
        (scratch / "ray_bootstrap_config.yaml").write_text("{}", encoding="utf-8")
        homes = ("HOME", "USERPROFILE")
        variables |= dict.fromkeys(homes, str(scratch)) | {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0"}
        # Workers get the real home folder back, where they would not find a token that Ray made for this cluster.
        variables["RAY_AUTH_TOKEN"] = secrets.token_hex(32)
        runtime["env_vars"] |= dict.fromkeys(homes, str(Path.home()))
        options = {"num_cpus": workers, "include_dashboard": False, "_node_ip_address": "127.0.0.1"}
    with patch.dict(os.environ, variables):
        ray = import_extra("ray", "ray")
        try:
            ray.init(address, runtime_env=runtime, logging_level=logging.ERROR, **options)
        except Exception as error:
            remedy = "Give a running cluster's address, or local to start one here."
            raise GoodbotError(f"Cannot use Ray at {address} ({one_line(error)}). {remedy}") from error
    return ray
