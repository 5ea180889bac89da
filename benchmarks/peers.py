"""Two other ways to consume the input topic. Each returns its CPU seconds, not counting start-up."""

import time
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import numpy as np
from kafka import KafkaConsumer, TopicPartition
from pydantic import BaseModel
from redis import Redis
from scipy import sparse


class Post(BaseModel):
    id: str = ""  # A follow has none.
    author: str = ""
    created_at: datetime | None = None
    text: str = ""
    repost_of: str | None = None
    reply_to: str | None = None
    quote_of: str | None = None

    def claim(self) -> tuple[str, str, str]:
        return self.id, self.author, self.repost_of or self.quote_of or self.reply_to or ""


class User(BaseModel):
    id_str: str


class Original(BaseModel):
    id_str: str
    text: str
    user: User


class Tweet(Original):
    created_at: str
    in_reply_to_status_id_str: str | None = None
    retweeted_status: Original | None = None

    def claim(self) -> tuple[str, str, str]:
        parent = self.retweeted_status.id_str if self.retweeted_status else self.in_reply_to_status_id_str
        return self.id_str, self.user.id_str, parent or ""


def _polls(address: str, topic: str, count: int) -> Iterator[list[Any]]:
    with KafkaConsumer(bootstrap_servers=address, max_poll_records=5000, metrics_enabled=False) as consumer:
        consumer.assign([TopicPartition(topic, number) for number in consumer.partitions_for_topic(topic)])
        consumer.seek_to_beginning()
        while count > 0:
            records = [record for found in consumer.poll(timeout_ms=100).values() for record in found]
            count -= len(records)
            yield records


def bare_loop(address: str, topic: str, count: int, model: type[Post | Tweet]) -> float:
    """The floor: poll, and validate only the fields that are needed."""
    started = time.process_time()
    for records in _polls(address, topic, count):
        for record in records:
            model.model_validate_json(record.value)
    return time.process_time() - started


def usual_way(address: str, topic: str, count: int, model: type[Post | Tweet], url: str) -> float:
    """Three pipelined Redis writes an event, and a plain EM refitted from scratch each second.

    It is let off lightly: a thread is an assertion, so it clusters nothing, reads no stance and sends no verdict.
    """
    started, next_fit = time.process_time(), time.monotonic() + 1
    roots: dict[str, str] = {}
    sources: dict[str, int] = {}
    assertions: dict[str, int] = {}
    claims: list[tuple[int, int]] = []
    with Redis.from_url(url) as redis:
        for records in _polls(address, topic, count):
            pipeline = redis.pipeline(transaction=False)
            for record in records:
                post, author, parent = model.model_validate_json(record.value).claim()
                root = roots[post] = roots.get(parent, parent or post)
                pipeline.hset("posts", post, root).sadd(f"sc:{root}", author)
                pipeline.zadd("window", {post: record.timestamp})
                claims.append(
                    (sources.setdefault(author, len(sources)), assertions.setdefault(root, len(assertions)))
                )
            pipeline.execute()
            if claims and time.monotonic() >= next_fit:
                _plain_em(claims)
                next_fit = time.monotonic() + 1
        _plain_em(claims)
        used = time.process_time() - started
        redis.flushall()
    return used


def _plain_em(claims: list[tuple[int, int]], iterations: int = 10) -> np.ndarray:
    sc = sparse.csr_array((np.ones(len(claims)), tuple(np.array(claims).T))).sign()
    a = np.clip(sc.sum(axis=1) / sc.shape[1], 1e-6, 1 - 1e-6)
    b = a / 2
    for _ in range(iterations):
        silent = np.log1p(-a) - np.log1p(-b)
        z = 1 / (1 + np.exp(-np.clip(sc.T @ (np.log(a / b) - silent) + silent.sum(), -30, 30)))
        a, b = (np.clip(sc @ weight / weight.sum(), 1e-6, 1 - 1e-6) for weight in (z, 1 - z))
    return z
