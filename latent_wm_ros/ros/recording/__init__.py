"""Episodes from a running graph.

recorder.py  when episodes begin and end     spool.py  the open episode, on disk as it comes
senses.py    the cameras and the joints      shelf.py  from spools to a dataset
keys.py      the keyboard                    run.py    all of them, until the user quits
"""
