"""Sweeps a fusion rule of your own against two of Posse's, and writes a report."""

import numpy as np
from numpy.typing import ArrayLike

import posse


class Minimum(posse.FusionRule):
    """A place stays likely only if both guards think so."""

    tau = 0.9  # `send` is called once the chance of the unsent readings is below this.

    def send(self, belief: posse.Belief) -> ArrayLike:
        return belief.histogram(side=4).astype(np.float16)

    def fuse(self, belief: posse.Belief, message: posse.Message) -> ArrayLike:
        here = belief.blocks(side=4)
        own = belief.histogram(side=4)[here] + 1e-9
        theirs = message.data[here] + 1 / len(belief)  # An empty block may be only bad luck.
        return np.minimum(1, theirs / own) ** message.trust


rows = posse.sweep("search", {"fusion": ["evidence", "mixture", Minimum]}, seeds=40, out="minimum")
print(rows)
