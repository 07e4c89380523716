"""How the processes of a distributed run agree on who writes, and where.

Lightning starts the others by running the user's script again from the top. Each of them makes the
same calls to `train` as the first process, and must be given the same folder for each.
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

_VARIABLE = "GAITZOO_RUNS"  # the folders of the first process's runs so far
# Other jobs can inherit the variable too, but only Lightning's own have a local rank with it.
_started_by_lightning = _VARIABLE in os.environ and int(os.environ.get("LOCAL_RANK", 0)) > 0
_inherited: list[str] = json.loads(os.environ[_VARIABLE]) if _started_by_lightning else []
_announced: list[str] = []


def follows(trainer: Trainer) -> bool:
    """Whether another process leads. A cluster also numbers jobs that each work alone."""
    if trainer.processes == 1:
        return _started_by_lightning
    rank = rank_zero_only.rank  # type: ignore[attr-defined]
    return rank > 0 or int(os.environ.get("NODE_RANK", 0)) > 0


@contextmanager
def cluster_plugins(trainer: Trainer) -> Iterator[list[ClusterEnvironment]]:
    """The Trainer's `plugins`. One device works alone, whatever job or task it runs in.

    Left to itself, Lightning finds SLURM's variables, refuses a job whose tasks are not one for
    each device, and keeps no logs in any task but the first.
    """
    if trainer.processes > 1:
        yield []
        return
    rank = rank_zero_only.rank  # type: ignore[attr-defined]
    alone = LightningEnvironment()
    alone.set_global_rank(0)
    try:
        yield [alone]
    finally:
        alone.set_global_rank(rank)  # a later run in the same script may be distributed


def announce(folder: Path) -> None:
    """Tell the followers that exist, and leave word for those to come."""
    _announced.append(str(folder.absolute()))
    os.environ[_VARIABLE] = json.dumps(_announced)
    if _joined():
        distributed.broadcast_object_list(_announced[-1:])


def announced(out: Path | None) -> Path:
    """The folder that the first process chose for this run."""
    if _inherited:
        return Path(_inherited.pop(0))
    if _joined():
        heard = [""]
        distributed.broadcast_object_list(heard)
        return Path(heard[0])
    if out is None:
        raise GaitzooError("Give every process of this run the same --out, on a shared disk.")
    return out


def wait_for_all() -> None:
    """Return once every process has come this far."""
    if _joined():
        distributed.barrier()


def _joined() -> bool:
    return distributed.is_available() and distributed.is_initialized()
