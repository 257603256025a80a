# One frame, as the model sees it.

# The frame's stamp. Everything that answers this state carries the same one.
std_msgs/Header header
# The newest goal that the encoder was given, or zeros before the first.
unique_identifier_msgs/UUID goal_id
Latents latent
# The joints as measured with the frame. Actions are steps from these.
sensor_msgs/JointState joints
