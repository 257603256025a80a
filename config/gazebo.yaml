# The Tower of Hanoi in Gazebo, in real time. docs/ros.md lists the parameters.

# For every node that takes them.
parameters:
  model: hanoi-gazebo
  device: auto

nodes:
  robot:
    driver: gazebo
    task: hanoi
    protocol: tower
    seed: 0
    lockstep: false
  encoder:
  predictor:
  planner:
  controller:
