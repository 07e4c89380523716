import pytest
from helpers import masks, save_frames

from gaitzoo.readers import read
from gaitzoo.reports.previews import preview


def test_a_silhouette_walk_shows_the_four_templates_of_its_first_cycle(tmp_path):
    drawn = preview(read(save_frames(tmp_path / "walk", masks())))
    _, cycles, templates = drawn.axes
    assert cycles.patches
    picture = templates.images[0].get_array()
    height = len(picture)
    assert picture.reshape(height, 4, height).max((0, 2)).tolist() == pytest.approx([1] * 4)
