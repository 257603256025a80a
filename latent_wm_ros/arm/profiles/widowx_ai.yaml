urdf: widowx_ai.urdf
tip: tip
finger: left_carriage_joint
opening_per_finger: 2.0  # The right finger mirrors the left.
