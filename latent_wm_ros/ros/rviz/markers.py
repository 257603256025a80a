"""Markers from arrays."""

import textwrap
from collections.abc import Iterable, Sequence

from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Pose, Quaternion, Vector3
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from latent_wm_ros.arm import Array

Numbers = Sequence[float] | Array

WHITE = (0.93, 0.93, 0.95, 1.0)
GREY = (0.6, 0.63, 0.7, 1.0)
GREEN = (0.35, 0.85, 0.5, 1.0)
BLUE = (0.3, 0.75, 1.0, 1.0)
AMBER = (1.0, 0.72, 0.2, 1.0)
RED = (1.0, 0.35, 0.3, 1.0)

_LETTER_HEIGHT = 0.04
_LETTERS_IN_A_LINE = 44


def solid(
    kind: int, position: Numbers, size: Numbers, colour: Numbers, turn: Numbers = (0, 0, 0, 1)
) -> Marker:
    """A marker of any kind. `turn` is a quaternion, with w last."""
    orientation = Quaternion(**_named('xyzw', turn))
    return Marker(
        type=kind,
        pose=Pose(position=Point(**_named('xyz', position)), orientation=orientation),
        scale=Vector3(**_named('xyz', size)),
        color=ColorRGBA(**_named('rgba', colour)),
    )


def lines(kind: int, points: Array, width: float, colour: Numbers) -> Marker:
    """A line strip or list through points [n, 3]. With too few, it erases the one before."""
    marker = solid(kind, (0, 0, 0), (width, 0, 0), colour)
    marker.points = [Point(**_named('xyz', point)) for point in points]
    marker.action = Marker.ADD if len(points) > 1 else Marker.DELETE
    return marker


def label(paragraphs: Iterable[str], position: Numbers, colour: Numbers) -> Marker:
    """Text that faces the eye, centred on a position."""
    # rviz2 takes the width of a space from x, and otherwise makes it as for letters a metre high.
    size = (_LETTER_HEIGHT / 2, 0, _LETTER_HEIGHT)
    marker = solid(Marker.TEXT_VIEW_FACING, position, size, colour)
    text = '\n'.join(textwrap.fill(each, _LETTERS_IN_A_LINE) for each in paragraphs if each)
    marker.text = text.encode('ascii', 'replace').decode()  # rviz2 draws a letter for each byte.
    return marker


def marker_array(markers: Sequence[Marker], frame: str, seconds: int = 0) -> MarkerArray:
    """Markers that replace the last of their topic, and vanish after so many seconds, if any.

    Their stamps stay zero, which to rviz means now, on whichever clock it runs.
    """
    for number, marker in enumerate(markers):
        marker.header.frame_id, marker.id, marker.lifetime = frame, number, Duration(sec=seconds)
    return MarkerArray(markers=markers)


def _named(names: str, numbers: Numbers) -> dict[str, float]:
    return dict(zip(names, map(float, numbers), strict=True))
