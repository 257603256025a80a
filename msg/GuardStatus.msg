# What the guard did with one command.

uint8 PASSED=0
uint8 LIMITED=1
uint8 REFUSED=2

# The command's stamp.
std_msgs/Header header
uint8 outcome
# Why it was limited or refused.
string reason
# What the arm was really sent. It has no joints if the command was refused.
ArmCommand sent
