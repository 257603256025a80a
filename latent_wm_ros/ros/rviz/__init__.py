"""What the viewer node draws for rviz. All of it is in one frame, so it needs no TF tree."""
