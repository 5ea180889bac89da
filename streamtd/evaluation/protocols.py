"""Ways to put estimators to the test. Each gives every contender's outcomes, once per draw of labels."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from streamtd.core.keys import NO_KEY
from streamtd.estimators.alignment import carried_over
from streamtd.evaluation.answers import Answers
from streamtd.evaluation.contenders import Contenders
from streamtd.evaluation.metrics import Flags, Outcomes, pooled
from streamtd.evaluation.recording import Recording
from streamtd.evaluation.trial import Trial
from streamtd.events.columns import NO_TIME, QUOTE, REPLY, REPOST, Events

Results = dict[str, list[Outcomes]]
Progress = Callable[[float], None]

REACTIONS_SEEN = (1, 2, 5, 10, 25, 50, 100, 250, 1000)


def in_hindsight(
    trial: Trial,
    contenders: Contenders,
    answers: Answers,
    draws: Sequence[Flags],
    progress: Progress | None = None,
) -> Results:
    """With every post in view, score the answers that a draw does not give as labels."""
    results: Results = defaultdict(list)
    for done, given in enumerate(draws, 1):
        for name, outcomes in trial.judge(contenders, answers[~given], answers[given]).items():
            results[name].append(outcomes)
        if progress:
            progress(done / len(draws))
    return dict(results)


def in_time_order(
    trial: Trial,
    recording: Recording,
    contenders: Contenders,
    answers: Answers,
    draws: Sequence[Flags],
    steps: int = 10,
    progress: Progress | None = None,
) -> Results:
    """Score each scope's answers in `steps` groups by time, each just before the next group's first post.

    A group's labels are given only after it has been scored. `trial` holds the whole recording.
    """
    parts: dict[tuple[str, int], list[Outcomes]] = defaultdict(list)
    standing, done = trial.standing(answers), 0
    for scope in dict.fromkeys(answers["scope"][standing.present]):
        events, replay = recording.events(scope), trial.emptied()
        order = _time_order(events)
        own = np.flatnonzero(standing.present & (answers["scope"] == scope))
        posts = events.rows["id"][order]
        appears = _first_position(posts, answers["key"][own])
        # An assertion, or a post that is known only through its reposts, appears with the first post in it.
        indirect = appears == len(posts)
        assertions = trial.scopes[scope].window.lookup.placements(posts).assertions
        appears[indirect] = _first_position(assertions, standing.assertion[own[indirect]])
        groups = np.array_split(np.argsort(appears, kind="stable"), min(steps, len(own)))
        cuts = [appears[group[0]] for group in groups[1:]]
        earlier = np.zeros(len(answers), np.bool_)
        for group, stretch in zip(groups, np.split(order, cuts), strict=True):
            replay.add(recording.play(trial.toolkit.reader, scope, stretch))
            for draw, given in enumerate(draws):
                for name, outcomes in replay.judge(
                    contenders, answers[own[group]], answers[given & earlier]
                ).items():
                    parts[name, draw].append(outcomes)
            earlier[own[group]] = True
            done += len(group)
            if progress:
                progress(done / len(answers))
    return {name: [pooled(parts[name, draw]) for draw in range(len(draws))] for name in contenders}


def by_reactions_seen(
    trial: Trial, recording: Recording, contenders: Contenders, answers: Answers, draws: Sequence[Flags]
) -> Iterator[tuple[int, Results]]:
    """As `in_hindsight`, with each assertion cut off after so many reposts, quotes and replies."""
    replay, seen = trial.emptied(), -1
    numbers = {scope: _reaction_numbers(trial, scope, recording.events(scope)) for scope in trial.scopes}
    for limit in REACTIONS_SEEN:
        replay.add(
            batch
            for scope, number in numbers.items()
            for batch in recording.play(
                trial.toolkit.reader, scope, np.flatnonzero((number > seen) & (number <= limit))
            )
        )
        yield limit, in_hindsight(replay, contenders, answers, draws)
        seen = limit
        if all(number.max() <= limit for number in numbers.values()):
            return


def _time_order(events: Events) -> NDArray[np.intp]:
    """Follows and deletes have no time, and stay behind the post that they came after."""
    times = events.rows["time"]
    last_post = np.maximum.accumulate(np.where(times != NO_TIME, np.arange(len(times)), 0))
    return np.argsort(times[last_post], kind="stable")


def _first_position(values: NDArray[np.int64], wanted: NDArray[np.int64]) -> NDArray[np.intp]:
    """Where each of `wanted` first occurs in `values`, or its length."""
    distinct, first = np.unique(values, return_index=True)
    return carried_over(distinct, first, wanted, len(values))


def _reaction_numbers(trial: Trial, scope: str, events: Events) -> NDArray[np.intp]:
    """For each event: 1 if it is its assertion's first reaction, and so on; 0 if it is no reaction."""
    assertion = trial.scopes[scope].window.lookup.placements(events.rows["id"]).assertions
    reactions = np.flatnonzero(np.isin(events.rows["kind"], (REPOST, QUOTE, REPLY)) & (assertion != NO_KEY))
    reactions = reactions[np.lexsort((events.rows["time"][reactions], assertion[reactions]))]
    grouped = assertion[reactions]
    numbers = np.zeros(len(events), np.intp)
    numbers[reactions] = np.arange(1, len(grouped) + 1) - np.searchsorted(grouped, grouped)
    return numbers
