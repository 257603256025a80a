# A whole way to a goal.

# The stamp of the state that it starts from.
std_msgs/Header header
# Zeros in a preview.
unique_identifier_msgs/UUID goal_id
Latents subgoals
# For each subgoal, the frames allowed and its place in the codebook, or -1 if there is none.
int64[] durations
int64[] codes
