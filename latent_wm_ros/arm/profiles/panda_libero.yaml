# The Panda as LIBERO moves it. For the simulator only: these limits would not protect a real arm.
extends: panda
workspace_low: [0.1, -0.55, -0.06]
workspace_high: [0.9, 0.55, 0.7]
table: -0.08  # Tables lie up to 2 cm below the base, and the soft arm aims past what it touches.
joint_speed: 1.0
tip_speed: 1.0
tracking_error: 0.6  # A step that a drawer or a table resists is no fault.
