"""The topics of `config/latent_wm.rviz`."""

from sensor_msgs.msg import Image, PointCloud2
from visualization_msgs.msg import MarkerArray

from ..topics import LATCHED, NEWEST, Topic

ARM = Topic('rviz/arm', MarkerArray, NEWEST)
COMMANDED = Topic('rviz/commanded', MarkerArray, NEWEST)
WORKSPACE = Topic('rviz/workspace', MarkerArray, LATCHED)
GUARD = Topic('rviz/guard', MarkerArray, NEWEST)
CODEBOOK = Topic('rviz/codebook', PointCloud2, LATCHED)
PLAN = Topic('rviz/plan', MarkerArray, LATCHED)
STATE = Topic('rviz/state', MarkerArray, NEWEST)
SUBGOAL = Topic('rviz/subgoal', MarkerArray, NEWEST)
LIVE = Topic('rviz/live', Image, NEWEST)
GOAL = Topic('rviz/goal', Image, LATCHED)
STRIP = Topic('rviz/strip', Image, LATCHED)
