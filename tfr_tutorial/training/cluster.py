"""Taking part in a `MultiWorkerMirroredStrategy` job, without ever waiting for ever."""

import atexit
import json
import os
import queue
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from tfr_tutorial.errors import InputError, PeerError
from tfr_tutorial.runtime import import_tensorflow
from tfr_tutorial.training.devices import Team

T = TypeVar("T")
EXAMPLE = (
    '{"cluster": {"worker": ["host0:2222", "host1:2222"]}, "task": {"type": "worker", "index": 0}}'  # noqa: E501
)
WARNING = (
    "Warning: a worker listens on every network interface, with no authentication, and anyone "
    "who can reach its port can run code as you. Use --cluster only on a network that you trust."
)


@dataclass(frozen=True)
class Cluster:
    """The address of every worker, the chief's first, and which of them this process is."""

    addresses: list[str]
    worker: int

    @property
    def peers(self) -> str:
        return ", ".join(a for index, a in enumerate(self.addresses) if index != self.worker)


def read_cluster() -> Cluster:
    """What the variable TF_CONFIG says, checked before any port is opened."""
    if not os.environ.get("TF_CONFIG", "").strip():
        raise InputError(f"--cluster needs the variable TF_CONFIG. Set it to JSON like {EXAMPLE}")
    try:
        return _parse(os.environ["TF_CONFIG"])
    except json.JSONDecodeError as error:
        cause = f"it is not JSON ({error.msg}, at character {error.pos})"
    except (KeyError, TypeError, AttributeError):
        cause = 'it needs "cluster", and "task" with a "type" from the cluster and an "index"'
    except ValueError as error:
        cause = str(error)
    raise InputError(f"TF_CONFIG cannot be used: {cause}. Set it to JSON like {EXAMPLE}")


def _parse(text: str) -> Cluster:
    config = json.loads(text)
    jobs, task = config["cluster"], config["task"]
    if set(jobs) - {"chief", "worker"} or not all(isinstance(j, list) for j in jobs.values()):
        raise ValueError('its cluster may hold only the lists "worker" and "chief"')
    chief = jobs.get("chief", [])
    addresses = [*chief, *jobs.get("worker", [])]
    if len(chief) > 1:
        raise ValueError("it has more than one chief")
    for address in addresses:
        port = re.fullmatch(r"[^\s/]+:([0-9]{1,5})", str(address))
        if not port or not 0 < int(port[1]) < 65_536:
            raise ValueError(f"{address!r} is not host:port")
        if addresses.count(address) > 1:
            raise ValueError(f"it lists {address!r} twice")
    count = len(jobs[task["type"]])
    if type(task["index"]) is not int or not 0 <= task["index"] < count:
        raise ValueError(f"its index is {task['index']!r}, not a number from 0 to {count - 1}")
    return Cluster(addresses, task["index"] + (len(chief) if task["type"] == "worker" else 0))


def as_worker(cluster: Cluster, device: str, timeout: float, job: Callable[[Team], T]) -> T:
    """Join the cluster and do `job`, or raise `PeerError` after `timeout` seconds of silence.

    A wait for a peer cannot be interrupted, so the job has a thread and this one keeps watch.
    """
    tf = import_tensorflow()
    news: queue.SimpleQueue[tuple[T] | BaseException | None] = queue.SimpleQueue()
    has_joined = threading.Event()

    def work() -> None:
        try:
            strategy = tf.distribute.MultiWorkerMirroredStrategy()
            has_joined.set()
            news.put(None)
            size = len(cluster.addresses)
            team = Team(strategy, device, cluster.worker, size, heartbeat=lambda: news.put(None))
            news.put((job(team),))
        except BaseException as error:
            news.put(error)

    threading.Thread(target=work, name="worker", daemon=True).start()
    try:
        while (latest := news.get(timeout=timeout)) is None:
            pass
    except KeyboardInterrupt:
        _exit_without_waiting(130)
        raise
    except queue.Empty:
        cause = f"no answer in {timeout:g} s; --cluster-timeout allows longer"
    else:
        if isinstance(latest, tuple):
            return latest[0]
        if not isinstance(latest, tf.errors.OpError):
            raise latest
        cause = type(latest).__name__
    _exit_without_waiting(2)
    if has_joined.is_set():
        raise PeerError(
            f"Training stopped, because a peer of this worker has died or stalled ({cause}). "
            f"See what {cluster.peers} printed, then start every worker again with --resume."
        )
    raise PeerError(
        f"The cluster did not form ({cause}). Start a worker at each of the other addresses in "
        f"TF_CONFIG ({cluster.peers}), and check that {cluster.addresses[cluster.worker]} is free "
        "and can be reached from them."
    )


def _exit_without_waiting(status: int) -> None:
    """When this process ends, skip TensorFlow's clean-up, which would wait for the peers too."""
    atexit.register(os._exit, status)
