"""Which assertions a round takes, and the snapshot that it gets of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from streamtd.assertions.readings import CERTAIN
from streamtd.core.table import Slots
from streamtd.window.contents import Contents
from streamtd.window.evidence import Span, gather, influence_among
from streamtd.window.labels import AS_PROBABILITY
from streamtd.window.layout import DUE_IN_THIS_ROUND
from streamtd.window.records import records_of
from streamtd.window.revising import revise
from streamtd.window.snapshot import Snapshot
from streamtd.window.sweeping import Sweep


class Choice(NamedTuple):
    """Which assertions get a verdict."""

    min_reach: int
    most: int | None


class Judged(NamedTuple):
    standing: NDArray[np.bool_]  # For each assertion that a round judged: it still has a post.
    revised: NDArray[np.bool_]  # It was revised before the round began.
    emptied: list[int]  # The keys of those that have lost their last post.


class Selector:
    def __init__(self, contents: Contents, choice: Choice) -> None:
        self._contents, self._choice = contents, choice
        self._revised_in_round: NDArray[np.integer] = np.zeros(0, np.int32)

    def begin_round(
        self, chosen: NDArray[np.integer], span: Span, sweep: Sweep | None
    ) -> tuple[NDArray[np.integer], NDArray[np.integer]]:
        """Those of the `chosen` that may need a verdict, and how many accounts each must have for one."""
        rows, choice = self._contents.tables.assertions.rows, self._choice
        revised = chosen[rows["revised"][chosen] != 0]
        self._revised_in_round = revised[sweep.closing[revised]] if sweep else revised
        rows["revised"][self._revised_in_round] = DUE_IN_THIS_ROUND

        known = rows["established"][chosen] | (rows["label"][chosen] != 0)
        least = np.where(known, 1, choice.min_reach)
        notable = rows["posts"][chosen] >= least
        chosen, least = chosen[notable], least[notable]
        if choice.most is not None:
            entries = gather(self._contents.tables, chosen, least, span)
            widest = entries.assertions[np.argsort(-entries.reach, kind="stable")[: choice.most]]
            kept = np.isin(chosen, widest) | rows["established"][chosen]  # A verdict is kept current.
            chosen, least = chosen[kept], least[kept]
        if sweep:  # An estimator remembers the last so many, which must not hang on their slots.
            order = np.lexsort((rows["key"][chosen], sweep.latest[chosen]))
            chosen, least = chosen[order], least[order]
        return chosen, least

    def end_round(self, judged: Slots) -> Judged:
        table, revised = self._contents.tables.assertions, self._revised_in_round
        rows = table.rows
        done = revised[rows["revised"][revised] == DUE_IN_THIS_ROUND]
        new = judged[~rows["established"][judged]]
        rows["revised"][done], rows["established"][new] = 0, True
        table.touch(np.concatenate([done, new]))
        self._contents.samples.make_lists(judged)
        emptied = done[rows["posts"][done] == 0]
        return Judged(rows["posts"][judged] > 0, np.isin(judged, revised), rows["key"][emptied].tolist())

    def snapshot(
        self,
        chosen: NDArray[np.integer],
        least: NDArray[np.integer],
        span: Span,
        learned_at: int,
        with_influence: bool,
    ) -> Snapshot:
        tables = self._contents.tables
        entries, rows = gather(tables, chosen, least, span), tables.assertions.rows
        keys, account_keys = rows["key"][entries.assertions], tables.accounts.rows["key"][entries.accounts]
        return Snapshot(
            assertions=entries.assertions,
            assertion_keys=keys,
            accounts=entries.accounts,
            account_keys=account_keys,
            source=entries.source,
            assertion=entries.assertion,
            first_claim=entries.first_claim,
            active=entries.active,
            window=entries.window,
            remembered=entries.remembered,
            history=records_of(tables, account_keys, learned_at),
            claim=rows["claim"][entries.assertions] / CERTAIN,
            labels=AS_PROBABILITY[rows["label"][entries.assertions]],
            source_labels=self._contents.labels.on_sources(account_keys),
            influence=influence_among(tables, entries.accounts, span) if with_influence else None,
            words=self._contents.clusterer.words(keys) if len(self._contents.labels) else None,
        )

    def apply_labels(self) -> None:
        rows = self._contents.tables.assertions.rows
        if len(self._contents.labels) or rows["label"].any():
            labelled, values = self._contents.labels.on_assertions()
            labels = np.zeros(len(rows), np.uint8)
            labels[labelled] = values
            changed = np.flatnonzero(labels != rows["label"])
            rows["label"][changed] = labels[changed]
            self._contents.note(revise(self._contents.tables, revised=changed))
