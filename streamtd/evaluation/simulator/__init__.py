"""Seeded streams of invented posts, with their answers."""

from streamtd.evaluation.simulator.settings import Simulation
from streamtd.evaluation.simulator.stream import Block, simulate

__all__ = ["Block", "Simulation", "simulate"]
