# A task of LIBERO-LONG, in lockstep since drawing it is slow. docs/ros.md lists the parameters.

# For every node that takes them.
parameters:
  model: libero
  arm: panda_libero
  device: auto

nodes:
  robot:
    driver: mujoco-light  # `mujoco` draws the benchmark's own meshes.
    task: libero-10
    protocol: official
    seed: 5  # Its last digit picks the task.
    lockstep: true
  encoder:
  predictor:
  planner:
  controller:
