"""SARSA, twice. One of the two has a bug."""

import numpy as np

rng = np.random.default_rng()


def choose(values, epsilon):
    explores = rng.random() < epsilon
    return rng.choice(np.flatnonzero(explores | (values == values.max())))


def sarsa(env, num_episodes, alpha, gamma, epsilon=0.1):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    for _ in range(num_episodes):
        s, _ = env.reset()
        a, done = choose(Q[s], epsilon), False
        while not done:
            s_next, r, terminated, truncated, _ = env.step(a)
            a_next = choose(Q[s_next], epsilon)
            Q[s, a] += alpha * (r + gamma * Q[s_next, a_next] * (not terminated) - Q[s, a])
            s, a, done = s_next, a_next, terminated or truncated
    return Q


class Sarsa:
    def __init__(self, state_space, action_space, gamma=1.0, epsilon=0.1, alpha=0.01):
        self.Q = np.zeros((state_space, action_space))
        self.gamma, self.alpha = gamma, alpha

    def update_Q(self, x):
        s, a, r, s_next, _ = x
        self.Q[s, a] += self.alpha * (r + self.gamma * self.Q[s_next].max() - self.Q[s, a])
