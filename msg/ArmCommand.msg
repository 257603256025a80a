# A target for every joint of the arm.

# The stamp of the frame that it answers.
std_msgs/Header header
# The robot drops the commands of a goal that has ended.
unique_identifier_msgs/UUID goal_id
string[] joint_names
# Radians or metres.
float64[] positions
