"""How an agent learns: one file for each algorithm, and the machinery that runs them."""

from agents.models import FiniteMCModel, FiniteQLearningModel, FiniteSarsaModel

__all__ = ["FiniteMCModel", "FiniteQLearningModel", "FiniteSarsaModel"]
