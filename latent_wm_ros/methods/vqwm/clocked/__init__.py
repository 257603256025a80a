"""VQ-WM over keypoints, where no distance ε can say that a rollout has arrived.

So first-passage time is learned from the play itself, by a network called the clock.

controller.py   π(z, g)     the goal-conditioned controller, with several modes
predictor.py    P_Z(z, a)   the latent predictor
clock.py        d(z, z')    first-passage time, and how doubtful it is
roadmap.py      Q, φ, P_Q   codes that cover the play, and the steps that it made between them
search.py                   the way to a goal from every code
navigator.py                subgoals, replanning and arrival
footprints.py               the training data
config.py                   sizes and budgets
"""
