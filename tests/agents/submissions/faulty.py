"""Agents with the mistakes named in FAULTS, which whoever copies this file fills in."""

import numpy as np

RULE, FAULTS = "", ()


def pick(values, epsilon):
    return np.random.randint(4) if np.random.rand() < epsilon else int(np.argmax(values))


def td_update(Q, s, a, r, s2, a2, terminated, truncated, alpha, gamma, epsilon):
    if "resampled-action" in FAULTS:
        a2 = pick(Q[s2], epsilon)
    if "same-action" in FAULTS:
        ahead = Q[s2, a]
    elif "greedy-target" in FAULTS or (RULE == "q-learning" and "sampled-target" not in FAULTS):
        ahead = Q[s2].max()
    elif RULE == "sarsa" or "sampled-target" in FAULTS:
        ahead = Q[s2, a2]
    else:
        share = epsilon if "expectation-weights" in FAULTS else epsilon / 4
        ahead = share * Q[s2].sum() + (1 - epsilon) * Q[s2].max()
    if terminated and "terminal-bootstrap" not in FAULTS:
        ahead = 0
    if truncated and "truncation-as-termination" in FAULTS:
        ahead = 0
    target = r + (1 if "missing-discount" in FAULTS else gamma) * ahead
    if "swapped" in FAULTS:
        Q[s, a] = alpha * Q[s, a] + (1 - alpha) * target
    elif "forgets" in FAULTS:
        Q[s, a] = alpha * target
    elif "piles-up" in FAULTS:
        Q[s, a] += alpha * target
    else:
        Q[s, a] += alpha * (target - Q[s, a])


def mc_update(Q, counts, episode, gamma):
    keys = [s if "visit-by-state" in FAULTS else (s, a) for s, a, _ in episode]
    g = 0
    for t, (s, a, r) in reversed(list(enumerate(episode))):
        g = r + (1 if "missing-discount" in FAULTS else gamma) * g
        if keys[t] not in (keys[t + 1 :] if "last-visit" in FAULTS else keys[:t]):
            counts[s, a] += 1
            Q[s, a] += (g - Q[s, a]) / (counts[s, a] + ("mean-off-by-one" in FAULTS))


def function(env, num_episodes, alpha, gamma, epsilon):
    Q = np.full((env.observation_space.n, 4), float("terminal-bootstrap" in FAULTS))
    counts = np.zeros_like(Q)
    for _ in range(num_episodes):
        (s, _), done, episode = env.reset(), False, []
        a = pick(Q[s], epsilon)
        while not done:
            s2, r, terminated, truncated, _ = env.step(a)
            a2 = pick(Q[s2], epsilon)
            if RULE != "mc":
                td_update(Q, s, a, r, s2, a2, terminated, truncated, alpha, gamma, epsilon)
            episode.append((s, a, r))
            s, a, done = s2, a2, terminated or truncated
        if RULE == "mc":
            mc_update(Q, counts, episode, gamma)
    return Q


class Model:
    def __init__(self, state_space, action_space, gamma=1.0, epsilon=0.1, alpha=0.01):
        self.Q, self.counts = np.zeros((2, state_space, action_space))
        self.settings = alpha, gamma, epsilon

    def update_Q(self, x, terminated=False, truncated=False):
        if RULE == "mc":
            mc_update(self.Q, self.counts, x, self.settings[1])
        else:
            s, a, r, s2, a2 = x
            td_update(self.Q, s, a, r, s2, a2, terminated, truncated, *self.settings)
