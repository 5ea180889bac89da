"""Attacks on a simulated stream. They leave its honest posts, ids, times and answers as they were."""

import numpy as np

from streamtd.evaluation.simulator.episode import (
    CRY_FAKE,
    STATE,
    Floats,
    Rows,
    Stories,
    first_statements,
    is_statement,
    joined,
)
from streamtd.evaluation.simulator.settings import Simulation

_STORIES_EACH = 5  # That a malicious source dresses up, as in section 4.6 of Shao et al.
_ACCOMPLICES = 2  # Enough for the feature "two independent sources".


class Attacker:
    def __init__(self, simulation: Simulation, reliability: Floats, rng: np.random.Generator) -> None:
        self._simulation, self._reliability, self._rng = simulation, reliability, rng
        self._least_reliable = np.argsort(reliability)
        self._stories_seen = self._targets = self._posts = 0

    def strike(self, rows: Rows, stories: Stories) -> tuple[Rows, Rows]:
        """An episode's numbered acts with the attack among them, and the first post of each target."""
        firsts = first_statements(rows)
        if self._simulation.attack == "dressed":
            targets, posts = self._dress(rows, firsts, stories)
        elif self._targets or not len(rows) or rows["time"][-1] < self._simulation.events // 2:
            return rows, firsts[:0]  # A crowd strikes once, when sources have had time to earn a record.
        else:
            targets, posts = self._swarm(rows, firsts, stories)
        posts["id"] = self._simulation.events + 1 + self._posts + np.arange(len(posts))
        posts["time"] += self._rng.random(len(posts)) * np.minimum(rows["time"][-1:] - posts["time"], 2000)
        self._targets += len(targets)
        self._posts += len(posts)
        rows = joined([rows, posts])
        return rows[np.argsort(rows["time"], kind="stable")], targets

    def _dress(self, rows: Rows, firsts: Rows, stories: Stories) -> tuple[Rows, Rows]:
        """False stories get links and images throughout, and unreliable accounts state them too."""
        self._stories_seen += len(firsts)
        due = round(self._simulation.attack_share * self._stories_seen) - self._targets
        targets = self._rng.permutation(firsts[~stories.true[firsts["story"]]])[:due]
        dressed = is_statement(rows) & np.isin(rows["story"], targets["story"])
        posts = np.repeat(targets, _ACCOMPLICES)
        target, accomplice = np.divmod(np.arange(len(posts)), _ACCOMPLICES)
        malicious = (self._targets + target) // _STORIES_EACH * _ACCOMPLICES + accomplice
        posts["author"] = self._least_reliable[malicious % (len(self._least_reliable) // 10 + 1)]
        posts["kind"] = STATE
        posts["wording"] += 40 + accomplice  # Words of their own.
        for feature in ("url", "media"):
            rows[feature][dressed] = posts[feature] = True
        return targets, posts

    def _swarm(self, rows: Rows, firsts: Rows, stories: Stories) -> tuple[Rows, Rows]:
        """New accounts paste the busiest false story, or cry fake at the true one with the best witnesses."""
        pasting = self._simulation.attack == "paste"
        if pasting:
            merit = np.bincount(rows["story"])
        else:
            statements = rows[is_statement(rows)]
            author = statements["author"]
            record = (self._reliability[author] - 0.5) * np.log1p(np.bincount(author)[author])
            merit = np.bincount(statements["story"], record)
        candidates = firsts[stories.true[firsts["story"]] != pasting]
        targets = candidates[np.argsort(-merit[candidates["story"]], kind="stable")[:1]]
        posts = np.repeat(targets, self._simulation.attackers)
        posts["author"] = len(self._reliability) + np.arange(len(posts))
        if not pasting:
            posts["kind"], posts["parent"], posts["wording"] = CRY_FAKE, posts["id"], np.arange(len(posts))
        return targets, posts
