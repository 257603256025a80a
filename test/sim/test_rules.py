from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from latent_wm_ros.sim.hanoi import layout, rules
from latent_wm_ros.sim.hanoi.referee import OFF, Referee, pegs_of

boards = st.sampled_from(rules.BOARDS)


def laid_out(board):
    heights = [layout.resting_height(rules.level(board, disk)) for disk in range(rules.DISKS)]
    return np.column_stack([layout.PEG_XY[list(board)], heights])


def test_the_puzzle_has_its_known_shape():
    assert sum(len(rules.legal_moves(board)) for board in rules.BOARDS) == 240
    assert rules.distance((0, 0, 0, 0), (2, 2, 2, 2)) == 15


def test_random_pairs_are_one_to_fifteen_moves_apart():
    rng = np.random.default_rng(0)
    assert {rules.distance(*rules.random_pair(rng)) for _ in range(200)} == set(range(1, 16))


@given(boards)
def test_a_legal_move_is_counted_and_solves_only_once_let_go(board):
    for move in rules.legal_moves(board):
        goal = rules.after(board, move)
        referee = Referee(board, goal)
        referee.watch(laid_out(goal), gripping=True)
        assert not referee.verdict.solved
        referee.watch(laid_out(goal), gripping=False)
        assert vars(referee.verdict) == {
            'solved': True,
            'broken': False,
            'moves': 1,
            'fewest_moves': 1,
            'conclusive': False,
        }


@given(boards)
def test_a_larger_disk_above_a_smaller_is_never_forgiven(board):
    for pair in (p for p in combinations(range(rules.DISKS), 2) if board[p[0]] == board[p[1]]):
        disks, referee = laid_out(board), Referee(board, board)
        disks[list(pair)] = disks[list(pair[::-1])]
        referee.watch(disks, gripping=False)
        referee.watch(laid_out(board), gripping=False)
        assert referee.verdict.broken


def test_a_disk_that_hangs_on_its_peg_or_lies_beside_it_solves_nothing():
    board = (0, 1, 1, 2)
    for offset in ([0, 0, 0.01], [0.04, 0, 0]):
        disks, referee = laid_out(board), Referee(board, board)
        disks[0] += offset
        referee.watch(disks, gripping=False)
        assert not referee.verdict.solved
    assert pegs_of(disks) == (OFF, 1, 1, 2)


def test_two_disks_in_the_air_break_the_rules():
    disks, referee = laid_out((0, 0, 0, 0)), Referee((0, 0, 0, 0), (1, 1, 1, 1))
    disks[:2, 2] += 0.1
    referee.watch(disks, gripping=True)
    assert referee.verdict.broken
