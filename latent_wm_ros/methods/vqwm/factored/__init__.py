"""VQ-WM with a codebook of things: a code is a place for each, and says nothing of the arm.

things.py       Q, φ        the things in a scene, and the places where each rests
chronicle.py                the play as rests, and moves between them
dynamics.py     U, P_Q      the moves, and the codes in which each can be made
roadmap.py                  the table of P_Q, as a model stores it
controller.py   π(z, g)     the goal-conditioned controller, with several modes
lessons.py                  what it learns from
escape.py                   what it does when the arm is stuck
predictor.py    P_Z(z, a)   the latent predictor
rehearser.py                π improved by rollouts of P_Z, where the goal is a pose
clock.py        d(z, z')    first-passage time, learned from the play
search.py                   the way to a goal from every code
whereabouts.py              where things are, from frame to frame
journey.py                  subgoals, replanning and arrival
navigator.py                the planner
footprints.py               the training data
config.py                   sizes and budgets
"""
