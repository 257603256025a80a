# The simulated arm and the Tower of Hanoi, in real time. docs/ros.md lists the parameters.

# For every node that takes them.
parameters:
  model: hanoi
  device: auto

nodes:
  robot:
    task: hanoi
    protocol: tower
    seed: 0
    lockstep: false
  encoder:
  predictor:
  planner:
  controller:
