# Where the planner wants the controller to head from one state.

# The stamp of that state.
std_msgs/Header header
unique_identifier_msgs/UUID goal_id
# In the shape that the model's controller takes, which need not be that of a state.
Latents subgoals
