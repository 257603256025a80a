"""VQ-WM's later stages: from the play's latents to a controller, a codebook and its steps."""

from latent_wm_ros.methods.vqwm import config, controller, predictor
from latent_wm_ros.methods.vqwm.atlas import Atlas, chart
from latent_wm_ros.methods.vqwm.factored.chronicle import Chronicle
from latent_wm_ros.methods.vqwm.factored.clock import train_clock
from latent_wm_ros.methods.vqwm.factored.config import Config, frames_a_beat
from latent_wm_ros.methods.vqwm.factored.controller import train_controller
from latent_wm_ros.methods.vqwm.factored.footprints import Footprints
from latent_wm_ros.methods.vqwm.factored.predictor import train_predictor
from latent_wm_ros.methods.vqwm.factored.roadmap import Roadmap, survey
from latent_wm_ros.methods.vqwm.factored.things import find_things
from latent_wm_ros.methods.vqwm.passage import FirstPassage
from latent_wm_ros.methods.vqwm.play import Play

from .embedding import Embedding
from .footage import Footage
from .stages import Stages


def chart_states(
    stages: Stages, footage: Footage, embedding: Embedding, sizes: config.Config
) -> Atlas:
    """As in the paper, each code is a state of the arm and the scene."""
    stages.seed('play')
    play = Play(embedding.latents, footage.actions, footage.holds, footage.timeline, sizes)
    policy = stages.run('controller', lambda: controller.train_controller(play, sizes))
    world = stages.run('predictor', lambda: predictor.train_predictor(play, policy, sizes))
    passage = FirstPassage(policy, world, play.tolerance, play.horizon)
    return stages.run('atlas', lambda: chart(play, passage, footage.squeezing(), sizes))


def chart_things(
    stages: Stages, footage: Footage, embedding: Embedding, sizes: Config, rate: float
) -> Roadmap:
    """Each code is a place for every thing in the scene."""
    latents, scene, pictured, _ = embedding
    beat = frames_a_beat(rate)
    play = Footprints(latents, footage.actions, footage.timeline, beat, scene, pictured)
    chronicle = Chronicle(play, stages.run('things', lambda: find_things(play, sizes)))
    stages.run('controller', lambda: train_controller(play, chronicle, sizes))
    stages.run('predictor', lambda: train_predictor(play, sizes))
    stages.run('clock', lambda: train_clock(play, sizes))
    return stages.run('roadmap', lambda: survey(chronicle, sizes))
