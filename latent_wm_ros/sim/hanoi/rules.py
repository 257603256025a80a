"""The puzzle itself. Only the referee and the scripted player know it."""

from functools import cache
from itertools import permutations, product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path

DISKS, PEGS = 4, 3

Board: TypeAlias = tuple[int, ...]
"""The peg of each disk, smallest first."""

BOARDS: list[Board] = list(product(range(PEGS), repeat=DISKS))


class Move(NamedTuple):
    """A disk's way from one peg to another."""

    disk: int
    source: int
    target: int


def level(board: Board, disk: int) -> int:
    """How many disks lie under this one."""
    return board[disk + 1 :].count(board[disk])


def legal_moves(board: Board) -> list[Move]:
    """Each top disk onto each peg that holds nothing smaller."""
    top = [board.index(peg) if peg in board else DISKS for peg in range(PEGS)]
    return [Move(top[a], a, b) for a, b in permutations(range(PEGS), 2) if top[a] < top[b]]


def after(board: Board, move: Move) -> Board:
    """The board once a move is made."""
    return (*board[: move.disk], move.target, *board[move.disk + 1 :])


def distance(start: Board, goal: Board) -> int:
    """The fewest moves between two boards."""
    return int(_distances()[BOARDS.index(start), BOARDS.index(goal)])


def random_pair(rng: np.random.Generator) -> tuple[Board, Board]:
    """A start and a goal. Every distance from 1 to 15 moves is equally likely."""
    moves = rng.integers(1, 2**DISKS)
    start, goal = rng.choice(np.argwhere(_distances() == moves))
    return BOARDS[start], BOARDS[goal]


@cache
def _distances() -> NDArray[np.float64]:
    joined = np.zeros((len(BOARDS), len(BOARDS)))
    for i, board in enumerate(BOARDS):
        joined[i, [BOARDS.index(after(board, move)) for move in legal_moves(board)]] = 1
    return np.asarray(shortest_path(joined, unweighted=True))
