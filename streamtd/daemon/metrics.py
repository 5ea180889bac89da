"""Every metric. No label names a user, an assertion or a scope."""

from contextlib import suppress

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    Info,
    ProcessCollector,
    disable_created_metrics,
)

from streamtd import __version__
from streamtd.pipeline.round import Round

_SECONDS = (0.005, 0.025, 0.1, 0.25, 0.5, 1, 1.5, 2, 3, 5, 10, 30, 120)
OUTCOMES = ("accepted", "duplicate", "late", "skipped", "dead_letter")


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        ProcessCollector(namespace="streamtd", registry=self.registry)

        def counter(name: str, meaning: str, *labels: str) -> Counter:
            return Counter(name, meaning, labels, "streamtd", registry=self.registry)

        def gauge(name: str, meaning: str, *labels: str) -> Gauge:
            return Gauge(name, meaning, labels, "streamtd", registry=self.registry)

        def histogram(name: str, meaning: str) -> Histogram:
            return Histogram(name, meaning, (), "streamtd", registry=self.registry, buckets=_SECONDS)

        self.events = counter("events", f"Input events by outcome: {', '.join(OUTCOMES)}.", "outcome")
        self.labels = counter("labels", "Labels that were `received`, and those `refused`.", "outcome")
        self.labels_waiting = gauge("labels_waiting", "Labels whose target or scope is missing.", "partition")
        self.expired_early = counter("expired_early", "Posts that left the window early, for lack of room.")
        self.forgotten_early = counter(
            "forgotten_early", "Posts and follows forgotten early, for lack of room."
        )
        self.memory_needed = gauge("memory_needed_bytes", "What the scopes need at their peak, by estimate.")
        self.memory_room = gauge("memory_room_bytes", "What `state.memory` leaves for them.")
        self.cold_posts = gauge("cold_posts", "Posts that are remembered outside the process.", "partition")
        self.records_missed = counter("records_missed", "Records that Kafka deleted before they were read.")
        self.lag_records = gauge("consumer_lag_records", "Records not yet read.", "topic", "partition")
        self.lag_seconds = gauge(
            "consumer_lag_seconds",
            "Age of the last record read, while more are waiting.",
            "topic",
            "partition",
        )
        self.watermark = gauge(
            "watermark_timestamp_seconds", "Event time of the furthest scope.", "partition"
        )
        self.window_events = gauge("window_events", "Posts in the window.", "partition")
        self.window_assertions = gauge("window_assertions", "Assertions in the window.", "partition")
        self.scopes = gauge("scopes", "Scopes that hold posts.", "partition")
        self.unscored_seconds = gauge(
            "unscored_seconds", "How long the oldest change has been waiting for a round.", "partition"
        )
        self.rounds = counter(
            "rounds", "Rounds that were `completed`, `failed`, or `skipped` as one ran on.", "outcome"
        )
        self.round_seconds = histogram("round_duration_seconds", "From a round's snapshot to its verdicts.")
        self.last_round = gauge("last_successful_round_timestamp_seconds", "When a round last completed.")
        self.iterations = gauge("fit_iterations", "Iterations of the last fit.", "algorithm")
        self.converged = gauge("fit_converged", "Whether the last fit converged.", "algorithm")
        self.fits = counter("fits", "Fits, by whether they converged.", "algorithm", "converged")
        self.published = counter("verdicts_published", "Verdict records sent.", "status")
        self.flips = counter("verdict_flips", "Verdicts of true or false that were withdrawn or reversed.")
        self.latency = histogram(
            "event_to_verdict_seconds", "From a batch's oldest record to its round being sent."
        )
        self.dependency_up = gauge("dependency_up", "Whether Kafka or Redis is usable.", "dependency")
        self.redis_used = gauge("redis_memory_used_bytes", "Memory in use on the fullest Redis node.")
        self.redis_limit = gauge("redis_memory_limit_bytes", "That node's `maxmemory`; 0 for none.")
        Info("build", "The running version.", namespace="streamtd", registry=self.registry).info(
            {"version": __version__}
        )

        # A rate needs its series to exist before the first increase.
        for metric, values in (
            (self.events, OUTCOMES),
            (self.labels, ("received", "refused")),
            (self.rounds, ("completed", "failed", "skipped")),
            (self.published, ("active", "expired", "merged", "deleted")),
        ):
            for value in values:
                metric.labels(value)

    def note_fit(self, round_: Round, algorithm: str) -> None:
        if result := round_.results.get(algorithm):
            self.iterations.labels(algorithm).set(result.iterations)
            self.converged.labels(algorithm).set(result.converged)
            self.fits.labels(algorithm, "true").inc(result.converged)
            self.fits.labels(algorithm, "false").inc(not result.converged)

    def note_lag(self, partition: tuple[str, int], records: int, seconds: float) -> None:
        self.lag_records.labels(*partition).set(records)
        self.lag_seconds.labels(*partition).set(max(0, seconds) if records else 0)

    def forget_lag(self, topic: str, partition: int) -> None:
        for gauge in (self.lag_records, self.lag_seconds):
            with suppress(KeyError):
                gauge.remove(topic, partition)

    def forget_window(self, partition: int) -> None:
        for gauge in (
            self.watermark,
            self.window_events,
            self.cold_posts,
            self.window_assertions,
            self.scopes,
            self.labels_waiting,
            self.unscored_seconds,
        ):
            with suppress(KeyError):
                gauge.remove(partition)
