"""Episodes put in order, numbered, and written as events."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from streamtd.evaluation.simulator import wording
from streamtd.evaluation.simulator.attacks import Attacker
from streamtd.evaluation.simulator.crowd import Crowd
from streamtd.evaluation.simulator.episode import (
    FOLLOW,
    HEDGE,
    QUOTE,
    REPOST,
    STATE,
    Rows,
    Stories,
    World,
    first_statements,
)
from streamtd.evaluation.simulator.paper import PaperModel
from streamtd.evaluation.simulator.settings import START, Simulation

_EPISODE_EVENTS = 20_000
_TRUE_SHARE = 0.6


@dataclass(frozen=True)
class Block:
    records: list[bytes]  # JSON events in time order, without line ends.
    answers: list[tuple[str, bool]]  # The id of each story's first post, and whether the story is true.
    scopes: list[str]  # Of each answer.
    attacked: list[str]  # The ids, among the answers, of stories under attack.


def simulate(simulation: Simulation) -> Iterator[Block]:
    rng, hostile_rng = np.random.default_rng(simulation.seed).spawn(2)
    model = PaperModel if simulation.model == "paper" else Crowd
    world: World = model(simulation.population, simulation.scopes, rng)
    attacker = Attacker(simulation, world.reliability, hostile_rng) if simulation.attack else None
    scope_names = (
        [f"scope-{n + 1}" for n in range(simulation.scopes)] if simulation.scopes > 1 else ["default"]
    )
    written = stories_told = 0
    while written < simulation.events:
        left = simulation.events - written
        count = int(min(left, _EPISODE_EVENTS) / world.story_size) + 1
        scope = (stories_told + np.arange(count)) % simulation.scopes
        stories = Stories(rng.random(count) < _TRUE_SHARE, scope, wording.subjects(count, rng))
        rows = _numbered(world.tell(stories, rng), written)[:left]
        written += len(rows)
        firsts = first_statements(rows)
        rows, targets = attacker.strike(rows, stories) if attacker else (rows, rows[:0])
        scopes = [scope_names[n] for n in scope.tolist()]
        yield Block(
            _records(rows, stories, scopes, stories_told, simulation),
            list(zip(map(str, firsts["id"].tolist()), stories.true[firsts["story"]].tolist(), strict=True)),
            [scopes[story] for story in firsts["story"].tolist()],
            list(map(str, targets["id"].tolist())),
        )
        stories_told += count


def _numbered(rows: Rows, written: int) -> Rows:
    """The acts in order. Time becomes the position in the stream, and an id is that position plus one."""
    order = np.argsort(rows["time"], kind="stable")
    ids = np.empty_like(order)
    ids[order] = written + 1 + np.arange(len(order))
    rows = rows[order]
    rows["id"] = ids[order]
    rows["time"] = rows["id"] - 1
    posts = rows["kind"] != FOLLOW
    rows["parent"][posts] = ids[rows["parent"][posts]]
    return rows


def _records(
    rows: Rows, stories: Stories, scopes: list[str], stories_told: int, simulation: Simulation
) -> list[bytes]:
    elapsed = (rows["time"] * 1000 / simulation.rate).astype("timedelta64[ms]")
    times = (np.datetime64(START, "ms") + elapsed).astype("S23").tolist()
    ends = [f',"scope":"{scope}"}}'.encode() if simulation.scopes > 1 else b"}" for scope in scopes]
    subjects = stories.subject.tolist()
    reactions = {kind: [text.encode() for text in texts] for kind, texts in wording.REACTIONS.items()}
    records = []
    for (kind, story, author, _, post, parent, words, url, media), time in zip(
        rows.tolist(), times, strict=True
    ):
        if kind == FOLLOW:
            records.append(
                b'{"type":"follow","follower":"u%d","followee":"u%d"%b' % (author, parent, ends[story])
            )
            continue
        if kind == REPOST:
            body = b'"repost_of":"%d"' % parent
        elif kind in (STATE, HEDGE):
            body = b'"text":"%b"' % wording.statement(subjects[story], words, kind == HEDGE).encode()
            if url:
                body += b',"urls":["https://news.example/%d"]' % (stories_told + story)
            if media:
                body += b',"media":true'
            if simulation.model == "paper":  # Its SC should reach the estimator as it was drawn.
                body += b',"assertion":"story-%d"' % (stories_told + story)
        else:
            texts, link = reactions[kind], b"quote_of" if kind == QUOTE else b"reply_to"
            body = b'"%b":"%d","text":"%b"' % (link, parent, texts[words % len(texts)])
        records.append(
            b'{"id":"%d","author":"u%d","created_at":"%bZ",%b%b' % (post, author, time, body, ends[story])
        )
    return records
