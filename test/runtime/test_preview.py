import numpy as np
import pytest

from latent_wm_ros.runtime.preview import COLUMNS, draw_strip


def tile(grey):
    return np.full((96, 128, 3), grey, np.uint8)


@pytest.mark.parametrize(
    ('subgoals', 'most', 'shown'),
    [(0, 5, []), (3, 5, [1, 2, 3]), (140, 14, list(range(10, 141, 10)))],
)
def test_a_strip_reads_from_the_start_through_even_subgoals_to_the_goal(subgoals, most, shown):
    numbers = range(1, subgoals + 1)
    strip = draw_strip(tile(0), [tile(n) for n in numbers], numbers, tile(255), most)
    columns = min(len(shown) + 2, COLUMNS)
    rows = np.array_split(strip, (len(shown) + 2) // columns)
    cards = [card for row in rows for card in np.array_split(row, columns, axis=1)]
    assert [card[50, 64, 0] for card in cards] == [0, *shown, 255]
