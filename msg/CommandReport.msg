# What the guard did with a command. Its own holds and steps home are reported too, with no goal.

# The arm was sent these, and no others.
uint8 PASSED=0
uint8 LIMITED=1
# It would have been sent, but for shadow mode.
uint8 SHADOWED=2
# It came late, or while the arm had to wait. Its goal goes on.
uint8 SKIPPED=3
# It is malformed. Its goal ends.
uint8 REFUSED=4
# The guard is not enabled, or was stopped since the goal began. The goal ends.
uint8 HALTED=5

# When it was sent or turned away, on the clock that stamps the joints.
std_msgs/Header header
uint8 outcome
# For any outcome but PASSED.
string reason
# With the stamp and the goal that it came with, and the joints as sent or shadowed, if it was.
ArmCommand command
