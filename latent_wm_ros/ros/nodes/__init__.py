"""The lifecycle nodes. Each converts, calls a part of the model, and publishes.

Every message that answers a frame carries that frame's stamp. A node that hears a frame twice
repeats its answer and computes nothing, so a lost message costs a period and changes no action.
"""
