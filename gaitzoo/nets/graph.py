"""The skeleton as a graph."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch_geometric.utils import add_remaining_self_loops, to_dense_adj, to_undirected

from gaitzoo.recordings.joints import parents


def adjacency(joints: Sequence[str], *, directed: bool = False) -> Tensor:
    """(J, J): 1 on the diagonal and for each bone; if `directed`, from child to parent only."""
    edges = torch.tensor([list(range(len(joints))), parents(joints)])
    edges = add_remaining_self_loops(edges if directed else to_undirected(edges))[0]
    return to_dense_adj(edges, max_num_nodes=len(joints))[0].clamp(max=1)
