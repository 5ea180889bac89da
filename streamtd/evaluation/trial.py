"""Events in one window, as `streamtd score` holds them, judged again and again with different labels."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.backends.toolkit import Toolkit
from streamtd.core.keys import NO_KEY, Keys
from streamtd.core.marks import DENY
from streamtd.estimators.alignment import carried_over
from streamtd.estimators.neural import NoLabelsError
from streamtd.evaluation.answers import Answers
from streamtd.evaluation.contenders import Contenders
from streamtd.evaluation.metrics import Flags, Floats, Outcomes
from streamtd.events.columns import LABEL_FALSE, LABEL_TRUE, NO_TIME, ON_ASSERTION, ON_POST
from streamtd.pipeline.round import Round
from streamtd.pipeline.scope import Scope
from streamtd.pipeline.whole import WholeInput
from streamtd.settings import EstimationSettings, Settings
from streamtd.verdicts.policy import UNVERIFIED, judge
from streamtd.window.batch import Batch
from streamtd.window.snapshot import Snapshot


class Standing(NamedTuple):
    """Where each answer's post or assertion stands in the events so far."""

    present: Flags
    assertion: Keys  # NO_KEY if it has none.
    denies: Flags


class Trial:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        # The pipeline's own rounds are run only to merge assertions, so the cheapest estimator will do.
        cheapest = settings.estimation.model_copy(update={"algorithm": "voting", "compare": ()})
        self.toolkit = Toolkit(settings.model_copy(update={"estimation": cheapest}))
        self._whole = WholeInput(self.toolkit.new_scope, settings.limits.scopes)

    def emptied(self) -> "Trial":
        """A trial with no events yet, that shares this one's word lists and models."""
        other = copy(self)
        other._whole = WholeInput(self.toolkit.new_scope, self.settings.limits.scopes)
        return other

    @property
    def scopes(self) -> dict[str, Scope]:
        return self._whole.scopes

    def add(self, batches: Iterable[Batch]) -> None:
        for batch in batches:
            self._whole.add(batch)
        self._whole.score()

    def standing(self, answers: Answers) -> Standing:
        present, denies = np.zeros((2, len(answers)), np.bool_)
        assertion = np.full(len(answers), NO_KEY)
        for scope, own in self._by_scope(answers):
            posts, direct = own[answers["on_post"][own]], own[~answers["on_post"][own]]
            live, assertion[posts], stances = scope.window.lookup.placements(answers["key"][posts])
            present[posts], denies[posts] = live | (assertion[posts] != NO_KEY), stances == DENY
            present[direct] = scope.window.lookup.knows_assertions(answers["key"][direct])
            assertion[direct] = answers["key"][direct]
        return Standing(present, assertion, denies)

    def judge(self, contenders: Contenders, answers: Answers, labels: Answers) -> dict[str, Outcomes]:
        """Score `answers`, having been given `labels`. An answer in a labelled assertion is left out."""
        _, assertion, denies = self.standing(answers)
        told = self.standing(labels).assertion
        scored = np.ones(len(answers), np.bool_)
        probability = np.full((len(contenders), len(answers)), 0.5)
        decided = np.zeros(probability.shape, np.bool_)
        for scope, own in self._by_scope(answers):
            in_scope = labels["scope"] == scope.name
            scored[own] = (assertion[own] == NO_KEY) | ~np.isin(assertion[own], told[in_scope])
            snapshot = self._snapshot(scope, labels[in_scope])
            for row, estimation in enumerate(contenders.values()):
                with suppress(NoLabelsError):  # Then it gives no verdicts.
                    probability[row, own], decided[row, own] = self._verdicts(
                        snapshot, estimation, assertion[own]
                    )
        probability = np.where(denies, 1 - probability, probability)
        return {
            name: Outcomes(answers["true"][scored], probability[row, scored], decided[row, scored])
            for row, name in enumerate(contenders)
        }

    def _by_scope(self, answers: Answers) -> Iterator[tuple[Scope, NDArray[np.intp]]]:
        for name in set(answers["scope"]) & set(self.scopes):
            yield self.scopes[name], np.flatnonzero(answers["scope"] == name)

    def _snapshot(self, scope: Scope, labels: Answers) -> Snapshot:
        """The scope's matrices with these labels, which are then withdrawn again."""
        window = scope.window
        targets = np.where(labels["on_post"], ON_POST, ON_ASSERTION)
        values = np.where(labels["true"], LABEL_TRUE, LABEL_FALSE)
        for flags, key in zip((targets | values).tolist(), labels["key"].tolist(), strict=True):
            window.labels.put(flags, key, "", NO_TIME)
        snapshot = window.begin_round(with_influence=True)
        for flags, key in zip(targets.tolist(), labels["key"].tolist(), strict=True):
            window.labels.put(flags, key, "", NO_TIME)
        return snapshot

    def _verdicts(
        self, snapshot: Snapshot, estimation: EstimationSettings, keys: Keys
    ) -> tuple[Floats, Flags]:
        count = len(snapshot.assertions)
        round_ = Round(snapshot, estimation, {})
        round_.fit_headline()
        result = round_.headline
        verdicts = judge(
            result.probability, round_.withheld, np.full(count, UNVERIFIED, np.uint8), self.settings.verdicts
        )
        return (
            carried_over(snapshot.assertion_keys, result.probability, keys, 0.5),
            carried_over(snapshot.assertion_keys, verdicts != UNVERIFIED, keys, False),
        )
