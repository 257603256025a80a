# How the guard stands. It is published on every change, and once a second.

# Commands are refused. A real arm starts like this.
uint8 DISABLED=0
# Commands are checked and reported, and none is sent.
uint8 SHADOW=1
uint8 ENABLED=2
# The goal waits, and goes on after `resume`.
uint8 PAUSED=3
uint8 HOMING=4
# Latched until `reset`.
uint8 STOPPED=5
# Latched until `reset`, or `reconnect` if the arm is lost.
uint8 FAULT=6
# A hand moves the arm, and commands move the finger alone.
uint8 GUIDED=7

std_msgs/Header header
uint8 mode
# Whether a command that came now would be acted on: sent, or shown in shadow mode.
bool ready
# Whether the arm is being kept still, and why.
bool holding
string reason
# The target that the finger was last sent, or NaN if it has had none.
float64 grip
