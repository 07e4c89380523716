"""The skeleton's graph, and the layers on it."""

import pytest
import torch
from torch import nn
from torch_geometric.nn import DenseGCNConv, GCNConv, SimpleConv

import gaitzoo
from gaitzoo.nets.fp_gcn import GraphConv, body_parts
from gaitzoo.nets.graph import adjacency
from gaitzoo.nets.st_gcn import gather_neighbours, partitions
from gaitzoo.nets.time_convolution import TimeConvolution
from gaitzoo.recordings.joints import LAYOUTS
from gaitzoo.testing import check_model
from gaitzoo.training.recipe import load_recipe

KINECT = LAYOUTS["kinect-v2"]


def bones_of(graph):
    return {(graph.joints[a], graph.joints[b]) for a, b in graph.edge_index.T.tolist()}


def both_ways(*chains):
    pairs = {pair for chain in chains for pair in zip(chain, chain[1:], strict=False)}
    return pairs | {(b, a) for a, b in pairs}


def test_a_bone_passes_over_joints_that_are_left_out():
    graph = gaitzoo.skeleton_graph(["left_ankle", "pelvis", "left_hip", "left_ear"])
    assert graph.validate() and graph.num_nodes == 4
    assert bones_of(graph) == both_ways(["pelvis", "left_hip", "left_ankle"])


def test_the_papers_recipe_has_the_kinects_tree_in_five_parts():
    input = load_recipe("paper/fp_gcn").input
    joints = input["joints"]
    assert sorted(joints) == sorted(KINECT)
    assert [len(part) for part in body_parts(joints)] == [5, 6, 6, 4, 4]
    chains = [["spine_base", "spine_mid", "spine_shoulder", "neck", "head"]]
    for side in ("left", "right"):
        arm = [f"{side}_{part}" for part in "shoulder elbow wrist hand handtip".split()]
        leg = [f"{side}_{part}" for part in "hip knee ankle foot".split()]
        chains += [["spine_shoulder", *arm], ["spine_base", *leg], [arm[2], f"{side}_thumb"]]
    assert bones_of(gaitzoo.skeleton_graph(joints)) == both_ways(*chains)
    check_model("fp-gcn", input=input)


def test_fp_gcns_graph_convolution_is_torch_geometrics():
    torch.manual_seed(0)
    bones = adjacency(KINECT)
    ours, theirs = GraphConv(bones, 3, 5), DenseGCNConv(3, 5, bias=False)
    nn.init.uniform_(ours.log_edge_weights)  # no longer the same in both directions
    theirs.lin.weight = ours.linear.weight
    x = torch.randn(25, 4, 1, 3)
    edges = bones * ours.log_edge_weights.exp()
    expected = theirs(x[:, :, 0].transpose(0, 1), edges, add_loop=False)
    assert torch.allclose(ours(x)[:, :, 0].transpose(0, 1), expected, atol=1e-5)


@pytest.mark.parametrize("partition", range(3))
def test_st_gcn_gathers_neighbours_as_torch_geometric_does(partition):
    graph, x = partitions(KINECT) * torch.rand(3, 25, 25), torch.randn(2, 4, 6, 25)
    targets, sources = graph[partition].nonzero().T
    expected = SimpleConv("sum")(
        x.permute(0, 2, 3, 1), torch.stack([sources, targets]), graph[partition, targets, sources]
    )
    ours = gather_neighbours(x, graph).chunk(3, dim=1)[partition]
    assert torch.allclose(ours.permute(0, 2, 3, 1), expected, atol=1e-5)


class JointGraphNet(nn.Module):
    def __init__(self, joints, channels, width):
        super().__init__()
        edges = gaitzoo.skeleton_graph(joints).edge_index
        self.register_buffer("edge_index", edges, persistent=False)
        self.conv = GCNConv(channels, width)

    def forward(self, windows):  # (N, frames, joints, channels)
        return self.conv(windows, self.edge_index).relu().mean(1).flatten(1)


def test_a_plugin_built_on_the_graph_conforms():
    @gaitzoo.register_model("joint-graph")
    class JointGraph(gaitzoo.SkeletonClassifier):
        def __init__(self, task: gaitzoo.Task, width: int = 16):
            channels = 3 * task.input.dimensions  # position, movement and velocity
            super().__init__(task, JointGraphNet(task.input.joints, channels, width))

    check_model("joint-graph")


@pytest.mark.parametrize("stride", [1, 2])
@pytest.mark.parametrize("frames", [1, 3, 16, 33, 64])
def test_a_product_of_spectra_is_torchs_convolution(frames, stride):
    torch.manual_seed(0)
    layer, x = TimeConvolution(6, 9, stride), torch.randn(3, 6, frames, 5, requires_grad=True)
    ours = layer(x)
    direct = torch.nn.functional.conv2d(x, layer.weight, None, (stride, 1), (4, 0))
    torch.testing.assert_close(ours, direct)
    gradients = (torch.autograd.grad(y.square().mean(), [x, layer.weight]) for y in (ours, direct))
    torch.testing.assert_close(*gradients)
