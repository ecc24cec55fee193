"""How an agent learns: one file for each algorithm, and the machinery that runs them."""
