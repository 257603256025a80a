# What the robot node stands in front of, so that a client need not be told again. Latched.

# The arm's profile: a built-in name, or a file's absolute path on the robot node's machine.
string arm
# The cameras in order, and the full name of each one's topic.
string[] cameras
string[] camera_topics
string joints_topic
# The control rate, in hertz.
float64 rate
