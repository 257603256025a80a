# What the controller chose in one state, before it becomes joint targets.

# The stamp of that state.
std_msgs/Header header
unique_identifier_msgs/UUID goal_id
# Row-major [horizon, channels], from -1 to 1 in the model's action space. The first row is taken.
float32[] actions
