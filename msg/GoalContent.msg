# What the newest goal or preview asked for. Latched.

# As in ReachGoal.
sensor_msgs/Image[] images
string text
