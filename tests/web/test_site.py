import json
import shutil
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest

from streamtd.backends.config import load_settings
from streamtd.backends.http import Request
from streamtd.backends.redis import embedded
from streamtd.backends.redis.store import RedisPartitionStore
from streamtd.web.catalogue import PAGE_SIZE, Search
from streamtd.web.mirror import Mirror
from streamtd.web.site import Site, serving_page
from tests.harness.deployment import streamtd
from tests.harness.posts import BRIDGE, FIRE, chatter, delete, post, story
from tests.web.published import Publisher


def texts(mirror, part="assertions", page=1, **search):
    mirror.refresh()
    return [row["text"] for row in mirror.catalogue.overview(Search(**search), page)[part]]


def test_ranks_searches_and_filters(redis_server):
    publisher = Publisher(redis_server, partitions=2)
    publisher.add(
        story("a", BRIDGE, 2) + story("b", FIRE, 5) + story("c", "Große Flut im Tal", 3, scope="de")
    )
    publisher.add([{"post_id": "a", "label": False}], labels=True)
    mirror = Mirror(publisher.settings)
    assert texts(mirror) == [FIRE, "Große Flut im Tal", BRIDGE]
    assert texts(mirror, text="river HARBOUR") == texts(mirror, verdict="likely_false") == [BRIDGE]
    assert texts(mirror, text=publisher.id_of(FIRE)) == [FIRE]
    assert texts(mirror, text="grosse") == texts(mirror, scope="de") == ["Große Flut im Tal"]
    assert texts(mirror, text=".*") == texts(mirror, status="expired") == []


def test_pages_hold_each_assertion_once(redis_server):
    claims = [f"Claim {n}" for n in range(PAGE_SIZE + 3)]
    events = [event for text in claims for event in story(text, text, assertion=text)]
    mirror = Mirror(Publisher(redis_server).add(events).settings)
    assert sorted(texts(mirror) + texts(mirror, page=2)) == sorted(claims)
    assert texts(mirror, page=99) == texts(mirror, page=2)
    assert texts(mirror, page=-1) == texts(mirror)


def test_spreading_is_recent_growth_of_the_unverified(redis_server):
    checked = "The mayor has resigned over the harbour contracts"
    publisher = Publisher(redis_server).add(story("old", BRIDGE, 30))
    mirror = Mirror(publisher.settings)
    publisher.add(chatter(9))
    assert texts(mirror, "spreading") == [BRIDGE]
    publisher.add(story("new", FIRE, 5, hours=10) + story("checked", checked, 9, hours=10))
    publisher.add([{"post_id": "checked", "label": True}], labels=True)
    assert texts(mirror, "spreading") == [FIRE]
    assert mirror.catalogue.overview(Search(), 1)["spreading"][0]["gain"] == 6
    publisher.add(chatter(15)).add([{"post_id": "checked", "label": False}], labels=True)
    assert texts(mirror, "spreading") == [BRIDGE, FIRE]  # In a lull, the whole window counts.


def test_deleted_words_leave_the_page(redis_server):
    denial = post("no", text="This is fake, I am there now", reply_to="a")
    publisher = Publisher(redis_server).add([*story("a", BRIDGE), denial])
    mirror, bridge = Mirror(publisher.settings), publisher.id_of(BRIDGE)
    for deleted, words in (("no", denial["text"]), ("a", BRIDGE)):
        mirror.refresh()
        assert words in json.dumps(mirror.catalogue.detail(bridge))
        publisher.add([delete(deleted)])
        assert words not in texts(mirror)
        assert words not in json.dumps(mirror.catalogue.detail(bridge))


def test_reads_only_what_changed(redis_server, monkeypatch):
    publisher = Publisher(redis_server, partitions=2)
    publisher.add(story("a", BRIDGE, scope="one")).add(story("b", FIRE, scope="two"))
    mirror, scanned, scan = Mirror(publisher.settings), [], RedisPartitionStore.scan
    mirror.refresh()
    monkeypatch.setattr(RedisPartitionStore, "scan", lambda *given: scanned.append(given[1]) or scan(*given))
    publisher.add([post("more", repost_of="b", scope="two")])
    assert texts(mirror) == texts(mirror) == [FIRE, BRIDGE]
    assert scanned == ["two"]


def test_waits_for_a_state_folder_and_leaves_it_free_for_the_daemon(tmp_path, monkeypatch):
    folder, started, serve = tmp_path / "state", [], embedded._serve
    mirror = Mirror(load_settings(flags={"state.dir": folder}))
    monkeypatch.setattr(embedded, "_serve", lambda *given: started.append(given) or serve(*given))

    def run(events):
        lines = "\n".join(map(json.dumps, events))
        streamtd("run", "--input", "-", "--state-dir", folder, input=lines, settings={"http.port": 0})

    assert texts(mirror) == []
    assert "holds no state" in mirror.ask()["problem"]
    run(story("a", BRIDGE))
    assert texts(mirror) == texts(mirror) == [BRIDGE]
    assert len(started) == 1
    assert mirror.ask()["problem"] is None
    shutil.rmtree(folder)
    run(story("b", FIRE))
    assert texts(mirror) == [FIRE]


@pytest.mark.parametrize(
    ("listens", "host", "status"),
    [
        *[("127.0.0.1", host, 200) for host in ("localhost:80", "LOCALHOST", "127.0.0.1:9", "[::1]:9")],
        *[
            ("127.0.0.1", host, 403)
            for host in ("", "evil.example", "127.0.0.1.evil.example", "[", "10.0.0.1")
        ],
        ("localhost", "localhost.evil.example", 403),
        ("0.0.0.0", "streamtd.example", 403),
        ("0.0.0.0", "192.0.2.7:9465", 200),
    ],
)
def test_foreign_hosts_are_refused(listens, host, status):
    site = Site(Mirror(load_settings()), listens, simulated=False)
    assert site.respond(Request("/", {}, host)).status == status


def test_serves_only_its_own_files_and_only_to_get(redis_server):
    with serving_page(Publisher(redis_server).add(story("a", BRIDGE)).settings) as address:

        def ask(method, path, **headers):
            connection = HTTPConnection(urlsplit(address).netloc)
            connection.request(method, path, headers=headers)
            return connection.getresponse()

        assert address.startswith("http://127.0.0.1:")
        assert "default-src 'none'" in ask("GET", "/").headers["Content-Security-Policy"]
        assert ask("GET", "/../site.py").status == ask("GET", "/metrics").status == 404
        assert ask("POST", "/api/view").status == 501
        assert ask("GET", "/api/view", Host="evil.example").status == 403
        odd = json.load(ask("GET", "/api/view?page=x&id=%ff:&q=%00&verdict=maybe"))
        assert (odd["page"], odd["found"], odd["detail"]) == (1, 0, None)
