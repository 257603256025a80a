# An arm with no model yet, moved by a gamepad, a leader arm or a hand, for `latent-wm record`.
# Nothing moves until `latent-wm guard enable`. docs/record.md describes it.

# For every node that takes them. Give `cameras` here, or on the command line.
parameters:
  model: ''
  arm: widowx_ai
  rate: 30
  joints: robot/joint_states  # The arm's own stack may publish `joint_states`.

nodes:
  robot:
    driver: profile  # The one that the arm's profile names, or `mujoco` to try it out.
  teleop:
