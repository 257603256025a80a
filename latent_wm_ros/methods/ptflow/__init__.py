"""PT-Flow and ODEWorld: a scene's change as an ODE in physical time (arXiv 2607.27924).

z = f(s; s₀)         reader.py      one token for what has changed since the first frame
g(z; s₀)             rebuilder.py   the patch features again
v(z, τ; z₀, z_goal)  field.py       the velocity field, and its integration
                     flow.py        those three, a goal from words, and a clock
∂f/∂s · ṡ            training.py    the losses
g_obs                painter.py     the image decoder
π(a | s, c, ẑ)       policy.py      the policies, guided or not
                     guides.py      what each is guided by
planner.py           subgoals and arrival          controller.py  chunks of actions, blended
imaginer.py          video                         clips.py       the training data
config.py            sizes and budgets

P is the patches of a picture, and Z the width of z.
"""
