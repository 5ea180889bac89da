"""A commit that goes to Redis in pieces is still all or nothing."""

from itertools import count

import pytest
from redis import ConnectionError as RedisConnectionError

from streamtd.backends.redis import pieces
from streamtd.backends.redis.store import RedisStore
from streamtd.backends.store import Checkpoint, FencedError, StoreError

FIRST = Checkpoint(1, 10, "log", b"")
SECOND = Checkpoint(2, 20, "log", bytes(range(250)))
BEFORE = {"posts": {str(n): b"old" for n in range(12)}}
AFTER = {"verdicts": {"7": b"\n" * 300}, "posts": {str(n): b"new %d" % n for n in range(4, 16)}}
CHANGES = {"s": AFTER | {"posts": dict.fromkeys(BEFORE["posts"]) | AFTER["posts"]}}


class Breaking:
    """A client that loses its connection after so many scripts, with the last one's reply."""

    def __init__(self, client):
        self._client, self.scripts_left = client, -1

    def __getattr__(self, name):
        return getattr(self._client, name)

    def eval(self, *arguments):
        answer = self._client.eval(*arguments)
        self.scripts_left -= 1
        if self.scripts_left == 0:
            raise RedisConnectionError
        return answer


@pytest.fixture
def interrupted(redis_server, monkeypatch):
    """For each script of the commit in turn: its writer, broken off there, and another process's view."""
    monkeypatch.setattr(pieces, "PIECE_BYTES", 100)

    def each():
        for scripts in count(1):
            redis_server.client.flushall()
            client = Breaking(redis_server.client)
            writer = RedisStore(client, "group").partition(0)
            writer.claim()
            writer.commit(FIRST, {"s": BEFORE})
            client.scripts_left = scripts
            try:
                writer.commit(SECOND, CHANGES)
            except StoreError:
                yield writer, RedisStore(redis_server.client, "group").partition(0)
            else:
                return

    return each()


def state(partition):
    return partition.load("s", partition.scopes()["s"])


def test_readers_and_the_next_owner_see_all_or_nothing_wherever_the_writer_dies(interrupted, redis_server):
    sequences = []
    for writer, other in interrupted:
        read, names = state(other), [str(n) for n in range(16)]
        assert other.fetch("s", "posts", names) == [read["posts"].get(name, b"") for name in names]
        checkpoint, _ = other.claim()
        assert (checkpoint, read) in [(FIRST, BEFORE), (SECOND, AFTER)]
        assert state(other) == read
        assert not redis_server.client.keys("*journal") + redis_server.client.keys("*staged*")
        with pytest.raises(FencedError):
            writer.commit(SECOND, CHANGES)
        sequences.append(checkpoint.sequence)
    assert min(sequences.count(1), sequences.count(2)) > 5


def test_the_writer_can_try_again_from_anywhere(interrupted, redis_server):
    for writer, other in interrupted:
        writer.commit(SECOND, CHANGES)
        assert (writer.claim(), state(other)) == ((SECOND, True), AFTER)
        writer.clear_outbox()
        assert other.claim()[0].outbox == b""


def test_a_commit_whose_pieces_a_failover_lost_is_not_made(redis_server, monkeypatch):
    monkeypatch.setattr(pieces, "PIECE_BYTES", 100)

    class Forgetful(Breaking):
        def eval(self, *arguments):
            self.hdel("streamtd:v1:{group/0}:staged-journal", 0)
            return super().eval(*arguments)

    writer = RedisStore(Forgetful(redis_server.client), "group").partition(0)
    writer.claim()
    with pytest.raises(FencedError):
        writer.commit(FIRST, CHANGES)
    assert (writer.peek().sequence, writer.scopes()) == (0, {})


def test_an_owner_does_not_read_from_a_replica_that_has_half_applied_its_commit(redis_server):
    writer = RedisStore(redis_server.client, "group").partition(0)
    writer.claim()
    writer.commit(FIRST, {"s": BEFORE})
    redis_server.client.hset("streamtd:v1:{group/0}:journal", 0, pieces.pack({"posts:s": {"0": b"new"}}))
    with pytest.raises(FencedError):
        writer.fetch("s", "posts", ["0"])


def test_the_unsent_output_of_format_1_is_found_whole(redis_server):
    outbox = b"[]\n" + b"x" * 3 * pieces.PIECE_BYTES
    head = {"owner": "gone", "sequence": 7, "position": 70, "log": "log", "outbox": outbox}
    redis_server.client.hset("streamtd:v1:{group/0}:head", mapping=head)
    assert RedisStore(redis_server.client, "group").partition(0).claim() == (
        Checkpoint(7, 70, "log", outbox),
        False,
    )
