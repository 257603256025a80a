# A real arm. Nothing moves until `latent-wm guard enable`. docs/ros.md lists the parameters.

# For every node that takes them. Give `model` and `cameras` here, or on the command line.
parameters:
  device: auto
  joints: robot/joint_states  # The arm's own stack may publish `joint_states`.

nodes:
  robot:
    driver: profile  # The one that the arm's profile names. Its `address` has no default.
  encoder:
  predictor:
  planner:
  controller:
