"""The codebook as a cloud beside the arm, and plans as paths through it."""

from array import array

import numpy as np
from sensor_msgs.msg import PointCloud2, PointField
from std_msgs.msg import Header
from visualization_msgs.msg import Marker

from latent_wm_ros.arm import Array, Profile
from latent_wm_ros.core import Latent, Plan, Planner

from .markers import AMBER, BLUE, GREEN, Numbers, label, lines, solid
from .projection import project

_SIDE = 0.8
_GAP = 0.15


class CodeCloud:
    """Stands upright to the arm's left, and faces the way that the arm does.

    Attributes:
        points: [Q, 3], in the order of the codes.
    """

    def __init__(self, planner: Planner, profile: Profile) -> None:
        self._codes = planner.codebook.reshape(len(planner.codebook), -1).astype(float)
        (near, _, _), (far, left, _) = profile.workspace_low, profile.workspace_high
        centre = np.array([(near + far) / 2, left + _GAP + _SIDE / 2, profile.table + _SIDE / 2])
        wide, high, deep = project(self._codes, planner.edges).T
        self.points: Array = centre + _SIDE * np.column_stack([deep, wide, high])
        self._below = (*centre[:2], self.points[:, 2].min() - _GAP / 2)

    def message(self, frame: str) -> PointCloud2:
        """The points, as x, y and z."""
        fields = [
            PointField(name=name, offset=4 * index, datatype=PointField.FLOAT32, count=1)
            for index, name in enumerate('xyz')
        ]
        data = array('B', self.points.astype('<f4').tobytes())
        return PointCloud2(
            header=Header(frame_id=frame),
            height=1,
            width=len(self.points),
            fields=fields,
            point_step=12,
            row_step=len(data),
            data=data,
            is_dense=True,
        )

    def draw_plan(self, plan: Plan, seconds: float, preview: bool) -> list[Marker]:
        """A line through a plan's codes, a caption, and a cube at its end."""
        name, colour = ('Preview', BLUE) if preview else ('Plan', AMBER)
        path = self.points[plan.codes]
        summary = f'{len(path)} subgoals, {seconds:.0f} s' if len(path) else 'already at the goal'
        end = Marker(action=Marker.DELETE)
        return [
            lines(Marker.LINE_STRIP, path, 0.008, colour),
            label([f'{name}: {summary}'], self._below, colour),
            solid(Marker.CUBE, path[-1], [0.03] * 3, GREEN) if len(path) else end,
        ]

    def draw_latent(self, latent: Latent, width: float, colour: Numbers) -> list[Marker]:
        """A ball on the nearest code."""
        nearest = np.nansum((self._codes - latent.ravel()) ** 2, axis=1).argmin()
        return [solid(Marker.SPHERE, self.points[nearest], [width] * 3, colour)]
