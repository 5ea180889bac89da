"""The matrices of a window at one moment, copied out so that a fit can run while posts keep arriving."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from streamtd.assertions.readings import CERTAIN
from streamtd.core.compiled import compiled, inner
from streamtd.core.keys import Keys
from streamtd.core.marks import DENY, DEPENDENT, DOUBT, HEDGED, PASTED, RELAYED, STANCES, SUPPORT
from streamtd.core.table import NONE, Slots, end
from streamtd.events.columns import HAS_MEDIA, HAS_URL
from streamtd.window.influence import REPOSTS_FOR_INFLUENCE, heard_it_first
from streamtd.window.labels import AS_PROBABILITY, Labels
from streamtd.window.layout import FEATURE_SHIFT, OWN_DISPUTE, OWN_WORDS, Tables, Views, unpair, unpair_all

FEATURE_NAMES = ("url", "image", "multi_source")
SOURCES, INDEPENDENT, DISPUTING, HEDGING, WITH_URL, WITH_IMAGE = range(6)  # The columns of `Reports.counts`.


class Reports(NamedTuple):
    """What the sources say over one span of time."""

    marks: NDArray[np.uint8]  # Per entry; 0 where the span holds no post of it.
    counts: NDArray[np.int32]  # Per assertion: distinct sources of each kind.

    @property
    def features(self) -> NDArray[np.bool_]:
        """FC."""
        counts = self.counts.T
        majority = counts[SOURCES] // 2
        return np.stack(
            [counts[WITH_URL] > majority, counts[WITH_IMAGE] > majority, counts[INDEPENDENT] >= 2]
        )


@dataclass(frozen=True)
class Snapshot:
    assertions: Slots
    assertion_keys: Keys
    accounts: Slots
    account_keys: Keys
    source: NDArray[np.int32]  # With `assertion`: the entries, as positions in the arrays above.
    assertion: NDArray[np.int32]
    window: Reports  # An expired assertion has no window, so here too it has all that is remembered.
    remembered: Reports
    history: NDArray[np.float64]  # Per source: true and false mass from assertions outside the snapshot.
    claim: NDArray[np.float64]  # Per assertion: P(its text states something that could be checked).
    labels: NDArray[np.float64]
    source_labels: NDArray[np.float64] | None
    influence: tuple[NDArray[np.int32], NDArray[np.int32]] | None  # Followers and followees.
    words: tuple[NDArray[np.int32], NDArray[np.uint32]] | None = None  # Only labels travel by them.

    def matrix(self, entries: NDArray[np.bool_]) -> sparse.csr_array:
        """Sources × assertions, with a one at the chosen entries."""
        chosen = np.flatnonzero(entries)
        ones = np.ones(len(chosen), np.bool_)
        shape = (len(self.accounts), len(self.assertions))
        return sparse.csr_array((ones, (self.source[chosen], self.assertion[chosen])), shape=shape)

    def exposed(self, sources: NDArray[np.intp]) -> sparse.csr_array:
        """For these sources: where an influencer made a claim in the window and the source made none."""
        assert self.influence is not None, "the snapshot was taken without the influence graph"
        size = len(self.accounts)
        listens = sparse.csr_array((np.ones(len(self.influence[0]), np.bool_), self.influence), (size, size))
        claims = self.matrix((self.window.marks & SUPPORT) != 0)
        return (listens[sources] @ claims) > claims[sources]


@inner
def _tally(reports: Reports, entry: int, column: int, bits: int, manner: int) -> None:
    marks, counts = reports
    marks[entry] = bits & STANCES
    if bits & (DENY | DOUBT):
        counts[column, DISPUTING] += 1
        marks[entry] |= RELAYED if not bits & OWN_DISPUTE else 0 if bits & OWN_WORDS else PASTED
    if bits & SUPPORT:
        marks[entry] |= manner & ~PASTED if bits & (DENY | DOUBT) else manner
        counts[column, SOURCES] += 1
        counts[column, INDEPENDENT] += manner & DEPENDENT == 0
        counts[column, HEDGING] += manner & HEDGED != 0
        counts[column, WITH_URL] += (bits >> FEATURE_SHIFT) & HAS_URL != 0
        counts[column, WITH_IMAGE] += (bits >> FEATURE_SHIFT) & HAS_MEDIA != 0


@compiled
def _copy_entries(
    tables: Views,
    length: int,
    columns: Slots,
    expired: NDArray[np.bool_],
    rows: Slots,
    accounts: Slots,
    source: Slots,
    assertion: Slots,
    window: Reports,
    remembered: Reports,
) -> tuple[int, int]:
    entries = sources = 0
    for cell in tables.cells.rows[: end(tables.cells)]:
        account, slot = unpair(cell.key)
        column = columns[slot]
        if column == NONE or cell.ever == 0:
            continue
        if rows[account] == NONE:
            rows[account], accounts[sources] = sources, account
            sources += 1
        source[entries], assertion[entries] = rows[account], column
        manner = cell.manner
        if cell.ever & SUPPORT and not manner & DEPENDENT and tables.accounts.rows[account].influence != NONE:
            manner |= DEPENDENT * heard_it_first(tables, account, slot, cell.first_claim, length)
        _tally(window, entries, column, cell.ever if expired[column] else cell.live, manner)
        _tally(remembered, entries, column, cell.ever, manner)
        entries += 1
    return entries, sources


@compiled
def _add_history(
    tables: Views, columns: Slots, rows: Slots, records: NDArray[np.float64], history: NDArray[np.float64]
) -> None:
    for cell in tables.cells.rows[: end(tables.cells)]:
        account, slot = unpair(cell.key)
        if columns[slot] == NONE and cell.ever & SUPPORT and rows[account] != NONE:
            history[rows[account], 0] += records[slot, 0]
            history[rows[account], 1] += records[slot, 1]


def decayed(rows: NDArray[np.void], now: int, half_life: int) -> NDArray[np.float64]:
    """The `record` of these accounts or assertions, as it stands at `now`."""
    age = np.maximum(now - rows["record_time"].astype(np.float64), 0)
    return np.asarray(rows["record"] * np.exp2(-age / half_life)[:, None])


def take_snapshot(
    tables: Tables, labels: Labels, chosen: Slots, now: int, length: int, half_life: int, with_influence: bool
) -> Snapshot:
    assertions, cells = tables.assertions.rows, len(tables.cells)
    columns = np.full(len(assertions), NONE, np.int32)
    columns[chosen] = np.arange(len(chosen))
    rows = np.full(len(tables.accounts.rows), NONE, np.int32)
    accounts, source, assertion = (np.empty(size, np.int32) for size in (len(rows), cells, cells))
    spans = [Reports(np.empty(cells, np.uint8), np.zeros((len(chosen), 6), np.int32)) for _ in range(2)]
    expired = assertions["live"][chosen] == 0
    views = tables.views()
    entries, sources = _copy_entries(
        views, length, columns, expired, rows, accounts, source, assertion, *spans
    )
    window, remembered = (span._replace(marks=span.marks[:entries]) for span in spans)
    accounts = accounts[:sources]

    account_rows = tables.accounts.rows
    history = np.zeros((sources, 2))
    veterans = np.flatnonzero(account_rows["record_time"][accounts])
    history[veterans] = decayed(account_rows[accounts[veterans]], now, half_life)
    if entries < cells:
        _add_history(views, columns, rows, decayed(assertions, now, half_life), history)

    influence = None
    if with_influence:
        edges = tables.edges.rows
        keys = edges["key"][edges["strength"] >= REPOSTS_FOR_INFLUENCE]
        followers, followees = (rows[slots] for slots in unpair_all(keys))
        present = (followers != NONE) & (followees != NONE)
        influence = (followers[present], followees[present])

    return Snapshot(
        assertions=chosen,
        assertion_keys=assertions["key"][chosen],
        accounts=accounts,
        account_keys=account_rows["key"][accounts],
        source=source[:entries],
        assertion=assertion[:entries],
        window=window,
        remembered=remembered,
        history=history,
        claim=assertions["claim"][chosen] / CERTAIN,
        labels=AS_PROBABILITY[assertions["label"][chosen]],
        source_labels=labels.on_sources(tables, accounts),
        influence=influence,
    )
