"""The real daemon, with the trouble that its first argument names."""

import os
import sys
import threading
import time
from pathlib import Path

from kafka import KafkaProducer

from streamtd.backends.kafka.sending import KafkaPublisher
from streamtd.cli import main
from streamtd.daemon import health, scorer
from streamtd.daemon.partition import Partition
from streamtd.events.columns import DELETE
from streamtd.pipeline.scope import Scope
from streamtd.window.batch import Batch, unpack

begin_round, publish, consume = Scope.begin_round, KafkaPublisher.publish, Partition.consume


def begin_troubled_round(scope, kind):
    """Fits are slow. In scope `failing` they raise, and in `hanging` they never end."""
    round_ = begin_round(scope, kind)
    fit = round_.fit_headline

    def troubled_fit():
        if scope.name == "failing":
            raise FloatingPointError("on purpose")
        time.sleep(3600 if scope.name == "hanging" else 0.7)
        fit()

    round_.fit_headline = troubled_fit
    return round_


def publish_and_die_halfway(publisher, records, offset, note):
    publish(publisher, records, offset, note)
    if "/" in note:
        os._exit(9)


def consume_until_a_delete(partition, records):
    """Then the log seems to end, until the worker is stopped or killed."""
    for record in records:
        message = unpack(record.value)
        if isinstance(message, Batch) and DELETE in message.events.rows["kind"]:
            Path("held up").touch()
        if not Path("held up").exists():
            consume(partition, [record])


def hang_while_told_to(method):
    """As kafka-python does when it has dropped a request."""

    def hanging(*arguments):
        if Path("hang").exists():
            threading.Event().wait()
        method(*arguments)

    return hanging


match sys.argv.pop(1):
    case "slow-rounds":
        Scope.begin_round = begin_troubled_round
    case "dies-halfway":
        KafkaPublisher.publish = publish_and_die_halfway
    case "held-up-before-a-delete":
        Partition.consume, scorer._DRAIN_SECONDS = consume_until_a_delete, 0
    case "hanging-calls":
        health.STALL_SECONDS = 5
        KafkaProducer.send_offsets_to_transaction = hang_while_told_to(
            KafkaProducer.send_offsets_to_transaction
        )
raise SystemExit(main())
