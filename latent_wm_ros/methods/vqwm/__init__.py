"""VQ-WM: plans over latent states that a controller can reach (arXiv 2610.25600).

controller.py   π(z, g)     the goal-conditioned controller
predictor.py    P_Z(z, a)   the latent predictor, trained on rollouts of π
passage.py      d(z, z')    first-passage time, within ε and R calls
codebook.py     Q, φ        codes that cover the play, and a state's code
dynamics.py     E, U, P_Q   discrete dynamics, with rejection
graph.py                    the steps that P_Q predicts, and breadth-first search
atlas.py                    the codebook and the table of P_Q, as a model stores them
router.py                   a goal's codes, and a plan to them
tracker.py                  timed execution of one plan
planner.py                  replanning and arrival
shell.py                    the goal in hand, for either planner
refusals.py                 why either gives one up
album.py                    a picture of each code
play.py                     the training data
config.py                   sizes and budgets
factored/                   the same with a codebook of things
"""
