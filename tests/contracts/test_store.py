"""What the daemon relies on in a store, held against Redis and against the form in memory."""

from functools import partial

import pytest

from streamtd.backends.config import load_settings
from streamtd.backends.memory.store import MemoryStore
from streamtd.backends.redis.connection import connect
from streamtd.backends.redis.store import RedisStore
from streamtd.backends.store import Checkpoint, FencedError, Layout, StoreUnreachableError
from streamtd.core.errors import UserError

FIRST, SECOND = Checkpoint(1, 10, "log", b"unsent"), Checkpoint(2, 20, "log", b"")
SCOPE = "a:b"


def posts(fields):
    return {SCOPE: {"posts": fields}}


@pytest.fixture(params=["redis", "memory"])
def form(request):
    """A store, and a function that backs it up and returns the function that goes back to that backup."""
    if request.param == "memory":
        store = MemoryStore()
        yield store, lambda: partial(store.restore, store.backup())
        return
    server = request.getfixturevalue("redis_server")

    def go_back(dumps):
        server.client.flushall()
        for key, dump in dumps.items():
            server.client.restore(key, 0, dump)

    def back_up():
        keys = server.client.keys()
        return partial(go_back, dict(zip(keys, map(server.client.dump, keys), strict=True)))

    with connect(load_settings(flags={"redis.url": server.url}), writing=True) as link:
        yield RedisStore(link, "group"), back_up


@pytest.fixture
def store(form):
    return form[0]


@pytest.fixture
def owner(store):
    partition = store.partition(0)
    assert partition.claim() == (Checkpoint(0, 0, "", b""), False)
    partition.commit(FIRST, posts({"0": b"first", "1": b"second"}))
    return partition


def assert_fenced(partition):
    for attempt in (
        partial(partition.commit, Checkpoint(9, 90, "log", b""), posts({"0": b"stale"})),
        partial(partition.fetch, SCOPE, "posts", ["0"]),
        partial(partition.load, SCOPE, ["posts"]),
    ):
        with pytest.raises(FencedError):
            attempt()


def test_a_commit_is_applied_once_however_often_it_is_sent(owner):
    for content in (b"changed", b"repeated"):
        owner.commit(SECOND, posts({"0": content, "1": None}) | {"untouched": {"posts": {}}})
    assert owner.scopes() == {SCOPE: ["posts"]}
    assert owner.load(SCOPE, ["posts", "absent"]) == {"posts": {"0": b"changed"}, "absent": {}}


def test_a_claim_shuts_out_the_last_owner_and_takes_over_its_outbox(store, owner):
    successor = store.partition(0)
    assert successor.claim() == (FIRST, False)
    assert_fenced(owner)
    owner.clear_outbox()
    assert successor.claim() == (FIRST, True)
    successor.clear_outbox()
    assert owner.claim() == (FIRST._replace(outbox=b""), False)


def test_an_owner_finds_out_that_commits_were_lost(form, owner):
    go_back = form[1]()
    owner.commit(SECOND, posts({"0": b"lost"}))
    go_back()
    assert_fenced(owner)
    assert owner.claim() == (FIRST, False)
    assert owner.fetch(SCOPE, "posts", ["0"]) == [b"first"]


def test_fetch_gives_any_number_of_fields_in_the_order_asked(store, owner):
    owner.commit(SECOND, posts({str(n): b"%d" % n for n in range(0, 5000, 2)} | {"1": None}))
    asked = [*range(5000, -1, -1), 2]
    expected = [b"" if n % 2 or n == 5000 else b"%d" % n for n in asked]
    for handle in (owner, store.partition(0)):
        assert handle.fetch(SCOPE, "posts", list(map(str, asked))) == expected
        assert (handle.fetch(SCOPE, "posts", []), handle.fetch("other", "posts", ["0"])) == ([], [b""])


def test_a_reader_follows_the_owner_without_disturbing_it(store, owner):
    reader = store.partition(0)
    version = reader.version()
    assert (reader.peek(), reader.version()) == (FIRST._replace(outbox=b""), version)
    with pytest.raises(FencedError):
        reader.commit(SECOND, {})
    owner.commit(SECOND, posts({"0": None}))
    assert reader.version() != version
    assert dict(reader.scan(SCOPE, "posts")) == {1: b"second"}
    assert (store.partition(1).peek().sequence, store.partition(1).scopes()) == (0, {})


def test_a_layout_is_recorded_and_another_is_refused(store):
    layout = Layout("files", 1, "cosine")
    assert store.layout() is None
    store.require(layout)
    with pytest.raises(UserError, match="partitions 1"):
        store.require(layout._replace(partitions=2))
    assert store.layout() == layout


def test_memory_in_use_follows_what_is_stored(store, owner):
    before = store.memory()
    owner.commit(SECOND, posts({str(n): bytes(10_000) for n in range(100)}))
    assert (store.memory().used - before.used > 900_000, before.limit) == (True, 0)


def test_a_redis_that_is_gone_raises_the_error_of_the_protocol(redis_server):
    with connect(load_settings(flags={"redis.url": redis_server.url}), writing=True) as link:
        store = RedisStore(link, "group")
        redis_server.kill()
        for attempt in (
            store.memory,
            store.partition(0).claim,
            lambda: list(store.partition(0).scan("s", "posts")),
        ):
            with pytest.raises(StoreUnreachableError):
                attempt()
