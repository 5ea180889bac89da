"""After any stream, the matrices that were kept up post by post equal ones built from nothing."""

import json
import random
from collections import Counter, defaultdict
from datetime import datetime

import pytest

from streamtd.evaluation.simulator import Simulation, simulate
from streamtd.events.ids import assertion_id
from tests.harness.posts import delete, follow, post
from tests.harness.stream import Stream

CLAIMS = [
    "The northern bridge has collapsed with {} cars on it",
    "Police say the northern bridge has collapsed with {} cars on it",
    "The northern bridge has not collapsed with {} cars on it",
    "A grain warehouse is burning near dock {}",
    "{} hospital generators failed during the storm overnight",
    "wow",
]
REMARKS = ["This is fake", "Is this true?", "Confirmed, I saw it", "so sad", None]


def messy_stream(seed, size=150, hours=100):
    """Posts of every kind, deletes and follows; a little out of order, and some sent twice."""
    chance, events = random.Random(seed), []
    accounts = [f"u{number}" for number in range(12)]
    for number in range(size):
        author, hour, draw = chance.choice(accounts), number * hours // size, chance.random()
        earlier = f"p{number + chance.choice([*range(-25, 0), 1, 2])}"
        if draw < 0.25:
            extras = {"urls": ["https://example.org"] * chance.randint(0, 1), "media": chance.random() < 0.5}
            claim = chance.choice(CLAIMS).format(hour // 60 + 2)  # The stories change, so old ones can go.
            events.append(post(f"p{number}", author, hour, claim, **extras))
        elif draw < 0.6:
            events.append(post(f"p{number}", author, hour, repost_of=earlier))
        elif draw < 0.85:
            relation = {chance.choice(["reply_to", "quote_of"]): earlier}
            events.append(post(f"p{number}", author, hour, chance.choice(REMARKS), **relation))
        else:
            events.append(delete(earlier) if draw < 0.93 else follow(author, chance.choice(accounts)))
    timed = [(place + chance.gauss(0, 2), event) for place, event in enumerate(events)]
    timed += [(place + chance.uniform(1, 20), event) for place, event in chance.sample(timed, size // 8)]
    return [event for _, event in sorted(timed, key=lambda pair: pair[0])]


def from_scratch(stream, events):
    """SC, FC and D by their definitions, given each post's assertion and stance."""
    posts, deleted, gone_before = {}, set(), set()
    for event in events:
        if event.get("type") == "delete":
            (deleted if event["id"] in posts else gone_before).add(event["id"])
        elif "author" in event and event["id"] not in gone_before:
            posts.setdefault(
                event["id"], event | {"time": datetime.fromisoformat(event["created_at"]).timestamp()}
            )
    first_to_say = {}
    for found, (key, stance) in zip(posts.values(), stream.placed(*posts), strict=True):
        found |= {"on": key and assertion_id("default", key), "stance": stance}
        original = not {"repost_of", "reply_to", "quote_of"} & found.keys()
        found["own"] = (
            original and first_to_say.setdefault((key, found["text"]), found["author"]) == found["author"]
        )

    counted = [found for name, found in posts.items() if found["on"] and name not in deleted]
    live = [found for found in counted if found["time"] * 1000 >= stream.scope.window.bounds()[0]]

    def pairs(chosen, stance):
        return {(found["author"], found["on"]) for found in chosen if found["stance"] == stance}

    follows = {(event["follower"], event["followee"]) for event in events if "follower" in event}

    def influence(chosen):
        reposts = Counter((p["author"], posts[p["repost_of"]]["author"]) for p in chosen if "repost_of" in p)
        return {
            (i, u) for i, u in follows | {pair for pair, count in reposts.items() if count >= 2} if i != u
        }

    first_claim = defaultdict(lambda: (float("inf"), True))
    for found in counted:
        if found["stance"] == "support":
            cell = (found["author"], found["on"])
            first_claim[cell] = min(first_claim[cell], (found["time"], not found["own"]))

    sc, present = pairs(live, "support"), {found["author"] for found in live}
    d = {cell for cell in sc if first_claim[cell][1]}
    for i, j in sc:
        time = first_claim[i, j][0]
        nearby = [
            found for found in counted if abs(found["time"] - time) * 1000 <= stream.scope.window.length
        ]
        if any(follower == i and first_claim[u, j][0] < time for follower, u in influence(nearby)):
            d.add((i, j))
    d |= {(i, j) for u, j in sc for i, heard in influence(live) if heard == u and i in present} - sc

    def carries(found, field):
        return found.get(field) or ("repost_of" in found and carries(posts[found["repost_of"]], field))

    supporters = Counter(j for _, j in sc)
    fc = {("multi_source", j) for j, count in Counter(j for _, j in sc - d).items() if count >= 2}
    for feature, field in (("url", "urls"), ("image", "media")):
        having = Counter(j for _, j in pairs([found for found in live if carries(found, field)], "support"))
        fc |= {(feature, j) for j, count in having.items() if count > supporters[j] / 2}
    return {"sc": sc, "d": d, "fc": fc, "denials": pairs(live, "deny"), "doubts": pairs(live, "doubt")}


def play(stream, events, chance):
    """In batches of any size, with rounds and restarts in between."""
    position = 0
    while position < len(events):
        size = chance.choice([1, 2, 7, 30])
        stream.add(events[position : position + size])
        position += size
        if chance.random() < 0.5:
            stream.round()
        if chance.random() < 0.2:
            stream.restart()
    stream.verdicts()
    return stream


@pytest.mark.parametrize("seed", range(30))
def test_incremental_matrices_equal_ones_built_from_scratch(seed):
    events = messy_stream(seed)
    events.sort(key=lambda event: "follower" not in event)  # So that each follow holds for every claim.
    stream = play(Stream(verdicts__min_accounts=1, window__length="40h"), events, random.Random(seed))
    assert stream.entries()["sc"]
    assert stream.entries() == from_scratch(stream, events)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize(
    "limits", [{"window__retention": "10h"}, {"window__max_events": 100}], ids=["aged", "capped"]
)
def test_batch_sizes_rounds_and_restarts_change_nothing_even_as_posts_are_forgotten(seed, limits):
    events = messy_stream(seed, size=500, hours=300)
    whole = Stream(**limits).add(events)
    whole.verdicts()
    piecemeal = play(Stream(**limits), events, random.Random(seed))
    ids = [event["id"] for event in events if "author" in event]
    assert whole.scope.window.held_rows < 250
    assert piecemeal.entries() == whole.entries()
    assert piecemeal.placed(*ids) == whole.placed(*ids)
    revisions = defaultdict(list)
    for verdict in piecemeal.history:
        revisions[verdict["assertion_id"]].append(verdict["revision"])
    assert all(seen == sorted(set(seen)) for seen in revisions.values())


@pytest.mark.parametrize("seed", range(5))
def test_final_counts_do_not_depend_on_when_rounds_ran(seed):
    simulation = Simulation(events=1500, seed=seed, rate=0.003, accounts=60)
    events = [json.loads(record) for block in simulate(simulation) for record in block.records]
    fields = ("status", "text", "sources", "independent_sources", "disputing_sources", "features")
    whole, piecemeal = (
        {verdict["assertion_id"]: [verdict[field] for field in fields] for verdict in stream.verdicts()}
        for stream in (Stream().add(events), play(Stream(), events, random.Random(seed)))
    )
    assert {status for status, *_ in whole.values()} == {"active", "expired"}
    assert piecemeal == whole
