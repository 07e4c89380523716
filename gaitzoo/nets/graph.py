"""The skeleton as a graph, whose nodes are joints and whose edges are bones."""

import warnings
from collections.abc import Sequence

import torch
from torch import Tensor

from gaitzoo.recordings.joints import parents

# As it loads, torch-geometric calls a part of torch that is deprecated, which no user can mend.
with warnings.catch_warnings(action="ignore", category=FutureWarning):
    from torch_geometric import utils
    from torch_geometric.data import Data
    from torch_geometric.nn.conv.gcn_conv import gcn_norm


def skeleton_graph(joints: Sequence[str]) -> Data:
    """The graph of these joints, for torch-geometric's layers.

    Each joint is tied to the nearest of the others on its way to the pelvis, so a wrist is tied to
    the shoulder if the elbow is left out. Where none of the others lies on that way, or the joint
    is on no chain of bones, as an ear is not, it has no such edge.

    Args:
        joints: Their names, in the order of a sample's joint axis: usually `task.input.joints`.

    Returns:
        A graph with `num_nodes`, the names as `joints`, and an `edge_index` (2, 2 * bones) that
        holds each bone in both directions. It has no self-loops.
    """
    edges = utils.to_undirected(_child_to_parent(joints), num_nodes=len(joints))
    return Data(edge_index=edges, joints=list(joints), num_nodes=len(joints))


def adjacency(joints: Sequence[str], *, directed: bool = False) -> Tensor:
    """(J, J): 1 on the diagonal and for each bone; if `directed`, from child to parent only."""
    bones = _child_to_parent(joints) if directed else skeleton_graph(joints).edge_index
    edges, _ = utils.add_self_loops(bones, num_nodes=len(joints))
    return utils.to_dense_adj(edges, max_num_nodes=len(joints))[0]


def normalised(edge_index: Tensor, weights: Tensor) -> Tensor:
    """Weights (J, J), kept on these edges alone, and scaled by the degrees of each edge's joints.

    This is the symmetric normalisation of a graph convolution (Kipf and Welling 2017).
    """
    targets, sources = edge_index
    _, scaled = gcn_norm(
        edge_index,
        weights[targets, sources],
        num_nodes=len(weights),
        add_self_loops=False,
        flow="target_to_source",
    )
    return torch.zeros_like(weights).index_put((targets, sources), scaled)


def _child_to_parent(joints: Sequence[str]) -> Tensor:
    edges = torch.tensor([list(range(len(joints))), parents(joints)])
    bones, _ = utils.remove_self_loops(edges)  # a root is its own parent
    return bones
