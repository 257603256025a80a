# The Tower of Hanoi in MuJoCo, in real time. docs/ros.md lists the parameters.

# For every node that takes them.
parameters:
  model: hanoi
  device: auto

nodes:
  robot:
    driver: mujoco
    task: hanoi
    protocol: tower
    seed: 0
    lockstep: false
  encoder:
  predictor:
  planner:
  controller:
