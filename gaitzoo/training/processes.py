"""How the processes of a distributed run agree on who writes, and where.

Each process has a rank. All of them train, and the one of rank 0 also writes and logs.
Lightning starts the others by running the user's script again from the top. Each of them makes the
same calls to `train` as rank 0, and must be given the same folder for each.
"""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from pytorch_lightning.plugins.environments import ClusterEnvironment, LightningEnvironment
from pytorch_lightning.utilities import rank_zero_only
from torch import distributed

from gaitzoo.core.errors import GaitzooError
from gaitzoo.training.recipe import Trainer

_FOLDERS_VARIABLE = "GAITZOO_RUNS"  # the folders of rank 0's runs so far
# Other jobs can inherit the variable too, but only Lightning's own have a local rank with it.
_started_by_lightning = _FOLDERS_VARIABLE in os.environ and int(os.environ.get("LOCAL_RANK", 0)) > 0
_inherited: list[str] = json.loads(os.environ[_FOLDERS_VARIABLE]) if _started_by_lightning else []
_shared: list[str] = []


def is_rank_zero(trainer: Trainer) -> bool:
    """Whether this process is the one that writes a run with these settings.

    A cluster also numbers jobs that each work alone. Each of those is rank 0 of its own run.
    """
    if trainer.processes == 1:
        return not _started_by_lightning
    return _lightnings_rank() == 0 and int(os.environ.get("NODE_RANK", 0)) == 0


@contextmanager
def cluster_plugins(trainer: Trainer) -> Iterator[list[ClusterEnvironment]]:
    """The Trainer's `plugins`. One device works alone, whatever job or task it runs in.

    Left to itself, Lightning finds SLURM's variables, refuses a job whose tasks are not one for
    each device, and keeps no logs in any task but the first.
    """
    if trainer.processes > 1:
        yield []
        return
    rank = _lightnings_rank()
    alone = LightningEnvironment()
    alone.set_global_rank(0)
    try:
        yield [alone]
    finally:
        alone.set_global_rank(rank)  # a later run in the same script may be distributed


def share_folder(folder: Path) -> None:
    """On rank 0: send the run's folder to the ranks that exist, and leave it for those to come."""
    _shared.append(str(folder.absolute()))
    os.environ[_FOLDERS_VARIABLE] = json.dumps(_shared)
    if _in_process_group():
        distributed.broadcast_object_list(_shared[-1:])


def shared_folder(out: Path | None) -> Path:
    """On any other rank: the folder that rank 0 chose for this run.

    Args:
        out: The folder that the user gave, which a process on another machine must go by.

    Raises:
        GaitzooError: If rank 0 cannot be asked yet, and no folder was given.
    """
    if _inherited:
        return Path(_inherited.pop(0))
    if _in_process_group():
        received = [""]
        distributed.broadcast_object_list(received)
        return Path(received[0])
    if out is None:
        raise GaitzooError("Give every process of this run the same --out, on a shared disk.")
    return out


def wait_for_all() -> None:
    """Return once every rank has come this far."""
    if _in_process_group():
        distributed.barrier()


def _lightnings_rank() -> int:
    return rank_zero_only.rank  # type: ignore[attr-defined]


def _in_process_group() -> bool:
    return distributed.is_available() and distributed.is_initialized()
