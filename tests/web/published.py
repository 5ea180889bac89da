"""A scope that is scored in this process and committed to a real Redis, as the daemon does it."""

import json
from functools import partial

from streamtd.backends.config import load_settings
from streamtd.backends.redis.store import RedisStore
from streamtd.backends.store import Checkpoint, Layout
from streamtd.backends.toolkit import Toolkit
from streamtd.pipeline.intake import single_lane
from tests.harness.stream import NOW


class Publisher:
    def __init__(self, server, partitions=1, **flags):
        flags = {name.replace("__", "."): value for name, value in flags.items()}
        self.settings = load_settings(flags={"redis.url": server.url, "ui.port": 0, **flags})
        self._toolkit, self._scopes, self._sequence = Toolkit(self.settings), {}, 0
        store = RedisStore(server.client, self.settings.kafka.group_id)
        store.require(Layout("files", partitions, "cosine"))
        self._partitions = [store.partition(number) for number in range(partitions)]
        for partition in self._partitions:
            partition.claim()
        self.verdicts = {}

    def add(self, events, labels=False):
        """Each new scope goes to the next partition."""
        decoder = self._toolkit.decoder
        decoded = (decoder.decode_labels if labels else decoder.decode)(
            [json.dumps(e).encode() for e in events]
        )
        assert not decoded.rejected, decoded.rejected
        for batch in single_lane(self._toolkit.reader, decoded, NOW):
            if batch.scope not in self._scopes:
                fetch = partial(
                    self._partitions[len(self._scopes) % len(self._partitions)].fetch, batch.scope
                )
                self._scopes[batch.scope] = self._toolkit.new_scope(batch.scope, fetch=fetch)
            scope = self._scopes[batch.scope]
            scope.add(batch, lambda scope=scope: scope.run_round("final"))
            self.settle(batch.scope)
        return self

    def merge(self, absorbed, survivor):
        scope = self._scopes["default"]
        round_ = scope.begin_round()
        round_.fit_headline()
        round_.merges = [(absorbed, survivor, False)]
        scope.finish_round(round_, "final")
        self.settle("default")

    def settle(self, name):
        scope = self._scopes[name]
        while scope.needs_round:
            scope.run_round("final")
        self.verdicts |= {
            update.assertion_id: json.loads(update.line) for update in scope.take_output().updates
        }
        self._sequence += 1
        partition = self._partitions[list(self._scopes).index(name) % len(self._partitions)]
        partition.commit(Checkpoint(self._sequence, 0, "", b""), {name: scope.changes()})

    def id_of(self, text):
        (found,) = (name for name, verdict in self.verdicts.items() if verdict.get("text") == text)
        return found
