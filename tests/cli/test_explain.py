import json

import pytest

from streamtd.cli import main
from streamtd.events.ids import parse_assertion_id
from tests.harness.deployment import streamtd
from tests.harness.posts import BRIDGE, FIRE, chatter, delete, post, story
from tests.web.published import Publisher

DENIAL = "Fake, I just drove over it"


@pytest.fixture
def explain(redis_server, monkeypatch, capsys):
    monkeypatch.setenv("STREAMTD_REDIS__URL", redis_server.url)

    def run(*arguments, status=0):
        assert main(["explain", *arguments]) == status
        out, error = capsys.readouterr()
        return error if status else out

    return run


def reported(name, text, author, **fields):
    first, *reposts = story(name, text, **fields)
    return [first | {"author": author}, *reposts]


def with_a_liar(server, **settings):
    """The account `liar` states three assertions that are labelled false, and the one about the bridge."""
    lies = [event for n in "123" for event in reported(f"lie{n}", f"Lie {n}", "liar", assertion=n)]
    publisher = Publisher(server, **settings)
    publisher.add([*lies, *reported("a", BRIDGE, "liar"), post("no", "driver", text=DENIAL, reply_to="a")])
    return publisher.add([{"post_id": f"lie{n}", "label": False} for n in "123"], labels=True)


@pytest.mark.parametrize("status", ["active", "expired"])
def test_an_assertion_has_its_published_verdict_and_reasons(redis_server, explain, status):
    publisher = with_a_liar(redis_server).add(chatter(48 if status == "expired" else 1))
    bridge = publisher.id_of(BRIDGE)
    found = json.loads(explain(bridge, "--json"))
    assert found.items() >= publisher.verdicts[bridge].items()
    assert found["status"] == status
    assert [sample["text"] for sample in found["supporting_posts"]] == [BRIDGE]
    assert [(sample["author"], sample["text"]) for sample in found["disputing_posts"]] == [("driver", DENIAL)]
    heaviest = found["top_sources"][0]
    assert (heaviest["source"], heaviest["stance"]) == ("liar", "support")
    assert heaviest["log_odds"] < 0
    assert json.loads(explain("no", "--json")) == found | {"post": {"id": "no", "stance": "deny"}}
    assert all(words in explain(bridge) for words in (BRIDGE, DENIAL, "liar", "with no label"))
    assert "rests on a label" in explain("lie1")


def test_another_headline_estimator(redis_server, explain):
    with_a_liar(redis_server, estimation__algorithm="pem-multif")
    shown = explain("a")
    assert "by pem-multif" in shown
    assert "As calibrated-multif weighs them" in shown
    assert json.loads(explain("liar", "--json"))["reliability"] < 0.5


@pytest.mark.parametrize(
    ("hours", "claims"), [(1, 4), (48, 4), (24 * 50, 0)], ids=["active", "expired", "forgotten"]
)
def test_a_source_keeps_its_record(redis_server, explain, hours, claims):
    with_a_liar(redis_server).add(chatter(hours))
    found = json.loads(explain("liar", "--json"))
    low, high = found["interval"]
    assert 0 <= low < found["reliability"] < high <= 1
    assert found["reliability"] < 0.45
    assert (found["claims"], len(found["top_claims"]), found["label"]) == (claims, claims, None)


def test_a_labelled_source_without_claims(redis_server, explain):
    Publisher(redis_server).add(chatter(0)).add([{"source": "by-tick-0-0", "label": True}], labels=True)
    found = json.loads(explain("by-tick-0-0", "--json"))
    assert (found["label"], found["claims"]) == (True, 0)
    assert found["interval"][0] > 0.5
    assert "known reliable" in explain("by-tick-0-0")


def test_ids_that_could_mean_several_things(redis_server, explain):
    lookalike = "did:0123456789abcdef"
    publisher = Publisher(redis_server).add(reported("7", BRIDGE, "7"))
    publisher.add(reported("b", FIRE, lookalike, scope="north"))
    assert [json.loads(line)["kind"] for line in explain("7", "--json").splitlines()] == [
        "assertion",
        "source",
    ]
    assert FIRE in explain(publisher.id_of(FIRE))
    assert f"Source {lookalike}" in explain(lookalike, "--scope", "north")


def test_a_merged_assertion_leads_to_the_survivor(redis_server, explain):
    publisher = Publisher(redis_server).add(story("a", BRIDGE) + story("b", FIRE))
    fire, bridge = publisher.id_of(FIRE), publisher.id_of(BRIDGE)
    publisher.merge(parse_assertion_id(fire)[1], parse_assertion_id(bridge)[1])
    found = json.loads(explain(fire, "--json"))
    assert (found["merged_from"], found["assertion_id"]) == (fire, bridge)


def test_what_cannot_be_explained_gets_one_line(redis_server, explain):
    publisher = Publisher(redis_server).add([*story("a", BRIDGE, 1), post("alone", text=FIRE), *chatter(0)])
    bridge = publisher.id_of(BRIDGE)
    publisher.add([delete("a"), delete("a-0")])
    reasons = {
        "nobody\n\udcff": "has no assertion, post or source nobody",
        "default:0123456789abcdef": "there is no assertion",
        "alone": "has no verdict yet",
        "tick-0-0": "belongs to no assertion",
        bridge: "has been deleted",
    }
    for name, reason in reasons.items():
        (line,) = explain(name, status=1).splitlines()
        assert reason in line


def test_post_text_stays_text_from_a_stopped_daemons_folder(tmp_path):
    events = reported("a", f"{BRIDGE} \x1b[2J\x9b31m\r[red]", "evil\x1b]0;title\x07")
    lines = "\n".join(map(json.dumps, events))
    streamtd("run", "--input", "-", "--state-dir", tmp_path, input=lines, settings={"http.port": 0})
    shown = streamtd("explain", "a", "--state-dir", tmp_path).stdout
    assert f"{BRIDGE}  [2J 31m [red]" in shown
    assert all(line.isprintable() for line in shown.split("\n"))
