"""VQ-WM over keypoints, where no distance ε can say that a rollout has arrived.

So first-passage time is learned from the play itself, by a network called the clock.

π(z, g)       controller.py   the goal-conditioned controller, with several modes
P_Z(z, a)     predictor.py    the latent predictor
d(z, z')      clock.py        first-passage time, and how doubtful it is
Q, φ, P_Q     roadmap.py      codes that cover the play, and the steps that it made between them
search.py       the way to a goal from every code
navigator.py    subgoals, replanning and arrival
footprints.py   the training data
                  config.py       sizes and budgets
"""
