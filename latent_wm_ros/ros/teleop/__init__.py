"""From what a person does with a gamepad or a leader arm to joint targets. None of it needs ROS.

Positions are [driven], with the finger last.
"""
