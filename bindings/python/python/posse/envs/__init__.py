"""Reinforcement-learning environments, in which each agent observes only what it could perceive."""

import gymnasium

from posse.envs.guards import GuardsEnv, GuardsVectorEnv
from posse.envs.intruder import IntruderEnv, IntruderVectorEnv

__all__ = ["GuardsEnv", "GuardsVectorEnv", "IntruderEnv", "IntruderVectorEnv"]

gymnasium.register("posse/Intruder-v0", "posse.envs:IntruderEnv", vector_entry_point="posse.envs:IntruderVectorEnv")
