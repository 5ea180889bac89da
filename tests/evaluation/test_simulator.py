import json
from collections import Counter, defaultdict
from datetime import datetime

import numpy as np
import pytest
from pydantic import ValidationError

from streamtd import estimate
from streamtd.evaluation.simulator import Simulation, simulate

PARENTS = ("repost_of", "reply_to", "quote_of")


def stream(**settings):
    blocks = list(simulate(Simulation(**settings)))
    events = [json.loads(record) for block in blocks for record in block.records]
    answers = dict(answer for block in blocks for answer in block.answers)
    return events, answers, [post for block in blocks for post in block.attacked]


def posts_of(events):
    return {event["id"]: event for event in events if "id" in event}


@pytest.mark.parametrize("model", ["crowd", "paper"])
@pytest.mark.parametrize("attack", [None, "dressed", "paste", "pile-on"])
@pytest.mark.parametrize(
    ("size", "scopes", "accounts"), [(0, 1, None), (1, 1, 10), (300, 2, 10), (25_000, 3, None)]
)
def test_a_stream_is_in_order_and_refers_only_to_its_past(model, attack, size, scopes, accounts):
    events, answers, attacked = stream(
        events=size, model=model, attack=attack, scopes=scopes, accounts=accounts
    )
    assert len(events) == size or (attacked and len(events) > size)
    seen, follows, latest = {}, set(), ""
    for event in events:
        scope = event.get("scope")
        if event.get("type") == "follow":
            follow = (scope, event["follower"], event["followee"])
            assert follow not in follows and follow[1] != follow[2]
            follows.add(follow)
            continue
        assert event["id"] not in seen and event["created_at"] >= latest
        assert all(seen[event[link]] == scope for link in PARENTS if link in event)
        seen[event["id"]], latest = scope, event["created_at"]
    assert set(attacked) <= set(answers) <= set(seen)
    assert size < 300 or len(set(seen.values())) == scopes


def test_the_seed_decides_the_stream():
    assert stream(events=2000, seed=1) == stream(events=2000, seed=1) != stream(events=2000, seed=2)


def test_the_rate_sets_event_time():
    times = [
        datetime.fromisoformat(post["created_at"])
        for post in posts_of(stream(events=5000, rate=2)[0]).values()
    ]
    assert (times[-1] - times[0]).total_seconds() == pytest.approx(2500, rel=0.01)


def test_blocks_stay_small_however_long_the_stream():
    assert len(next(simulate(Simulation(events=10**10, accounts=1000))).records) < 50_000


def test_a_crowd_has_heavy_tails_and_every_kind_of_event():
    events, answers, _ = stream(events=40_000)
    assert {field for event in events for field in event} >= {*PARENTS, "follower", "urls", "media"}
    assert 0.5 < np.mean(list(answers.values())) < 0.7
    posts = sorted(Counter(post["author"] for post in posts_of(events).values()).values())
    assert posts[-1] > 30 * np.median(posts)


def test_the_papers_model_is_recovered_by_its_estimator():
    events, answers, _ = stream(events=20_000, model="paper")
    posts, followers, column = posts_of(events), defaultdict(list), {}
    sc, d = np.zeros((2, 200, len(answers)), bool)
    for event in events:
        if "follower" in event:
            followers[event["followee"]].append(int(event["follower"][1:]))
            continue
        j = column.setdefault(posts[event.get("repost_of", event["id"])]["assertion"], len(column))
        assert d[int(event["author"][1:]), j] == ("repost_of" in event)
        sc[int(event["author"][1:]), j] = d[followers[event["author"]], j] = True
    verdicts = estimate(sc, None, d, "em-social").probability > 0.5
    assert np.mean(verdicts == list(answers.values())) > 0.85


@pytest.mark.parametrize("attack", ["paste", "pile-on"])
def test_a_crowd_of_new_accounts_adds_to_the_same_stream(attack):
    honest, answers, _ = stream()
    events, attacked_answers, [target] = stream(attack=attack)
    known = posts_of(honest)
    added = [post for post in posts_of(events).values() if post["id"] not in known]
    assert [event for event in events if event.get("id", "") in known or "follower" in event] == honest
    assert attacked_answers == answers and answers[target] == (attack == "pile-on")
    assert len({post["author"] for post in added} - {post["author"] for post in known.values()}) == 200
    if attack == "paste":
        assert {post["text"] for post in added} == {known[target]["text"]}
    else:
        assert all(post["reply_to"] == target and "fake" in post["text"].lower() for post in added)


def test_the_asked_share_of_stories_is_dressed():
    events, answers, attacked = stream(events=30_000, attack="dressed", attack_share=0.15)
    posts = posts_of(events)
    assert len(attacked) == pytest.approx(0.15 * len(answers), abs=1)
    assert all(not answers[post] and posts[post]["urls"] and posts[post]["media"] for post in attacked)
    assert len(events) == 30_000 + 2 * len(attacked)


@pytest.mark.parametrize(
    "settings", [{"rate": 1e-9}, {"rate": float("inf")}, {"model": "paper", "scopes": 10_000}]
)
def test_settings_past_the_limits_are_refused(settings):
    with pytest.raises(ValidationError):
        Simulation(**settings)
