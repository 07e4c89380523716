"""How the processes of a distributed run agree on who writes, and where.

Lightning starts the others by running the user's script again from the top. Each of them makes the
same calls to `train` as the first process, and must be given the same folder for each.
"""

import json
import os
from pathlib import Path

from pytorch_lightning.utilities import rank_zero_only
from torch import distributed

from gaitzoo.errors import GaitzooError
from gaitzoo.training.recipe import Trainer

_VARIABLE = "GAITZOO_RUNS"
_inherited: list[str] = json.loads(os.environ.get(_VARIABLE, "[]"))
_announced: list[str] = []


def follows(trainer: Trainer) -> bool:
    """Whether another process leads. A cluster also numbers jobs that each work alone."""
    later = rank_zero_only.rank or int(os.environ.get("NODE_RANK", 0))  # type: ignore[attr-defined]
    return bool(later and (trainer.processes > 1 or _VARIABLE in os.environ and not _announced))


def announce(folder: Path) -> None:
    """Tell the followers that exist, and leave word for those to come."""
    _announced.append(str(folder.absolute()))
    os.environ[_VARIABLE] = json.dumps(_announced)
    if _joined():
        distributed.broadcast_object_list(_announced[-1:])


def announced(out: Path | None) -> Path:
    if _inherited:
        return Path(_inherited.pop(0))
    if _joined():
        distributed.broadcast_object_list(heard := [""])
        return Path(heard[0])
    if out is None:
        raise GaitzooError("Give every process of this run the same --out, on a shared disk.")
    return out


def wait_for_all() -> None:
    if _joined():
        distributed.barrier()


def _joined() -> bool:
    return distributed.is_available() and distributed.is_initialized()
