"""Every setting. `streamtd.backends.config` reads them from the file, the variables and the flags."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ByteSize,
    ConfigDict,
    Field,
    SecretStr,
    field_validator,
    model_validator,
)

from streamtd.assertions.settings import AssertionSettings
from streamtd.core.times import Duration
from streamtd.estimators.catalogue import algorithm_named
from streamtd.estimators.options import Options
from streamtd.events.limits import Limits
from streamtd.verdicts.settings import VerdictSettings
from streamtd.window.settings import WindowSettings


def _known_algorithm(name: str) -> str:
    algorithm_named(name)
    return name


AlgorithmName = Annotated[str, AfterValidator(_known_algorithm)]
KafkaName = Annotated[str, Field(pattern=r"^[A-Za-z0-9._-]{1,200}$")]
Port = Annotated[int, Field(ge=0, le=65535)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class Topics(Section):
    input: KafkaName = Field("streamtd.events", description="Posts, deletes and follows.")
    output: KafkaName = Field("streamtd.verdicts", description="Verdicts, compacted by assertion id.")
    labels: KafkaName = Field("streamtd.labels", description="Fact-checks, compacted by target.")
    dead_letter: KafkaName = Field("streamtd.dead-letters", description="Records that could not be used.")
    sources: KafkaName | None = Field(
        None, description="Each source's reliability, compacted. Unset: it is not published."
    )
    internal: KafkaName | None = Field(None, description="From ingest to score. Unset: `<group_id>.batches`.")

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        names = [name for _, name in self if name]
        if len(set(names)) < len(names):
            raise ValueError("each topic needs a name of its own")
        return self


class KafkaSettings(Section):
    bootstrap_servers: tuple[str, ...] = Field(("127.0.0.1:9092",), min_length=1, description="Brokers.")
    group_id: KafkaName = Field("streamtd", description="Names the consumer groups and the keys in Redis.")
    topics: Topics = Topics()
    partitions: int = Field(
        6, ge=1, description="Partitions of an input or output topic that has to be created."
    )
    internal_partitions: int = Field(
        4, ge=1, description="Partitions of a new internal topic: the most scorers that can share the work."
    )
    replication: int | None = Field(
        None, ge=1, description="Replicas of a new topic. Unset: the broker's default."
    )
    retention: Duration | None = Field(
        None, description="Retention of a new topic, except labels. Unset: window length + retention + 1d."
    )
    security_protocol: Literal["PLAINTEXT", "SSL", "SASL_PLAINTEXT", "SASL_SSL"] = Field(
        "PLAINTEXT", description="How to connect."
    )
    sasl_mechanism: str | None = Field(None, description="Such as `SCRAM-SHA-512` or `PLAIN`.")
    sasl_username: str | None = Field(None, description="SASL user.")
    sasl_password: SecretStr | None = Field(None, description="SASL password.")
    sasl_password_file: Path | None = Field(None, description="A file that holds the SASL password.")
    ssl_cafile: Path | None = Field(None, description="Certificate authority. Unset: the system's.")
    ssl_certfile: Path | None = Field(None, description="Client certificate.")
    ssl_keyfile: Path | None = Field(None, description="Key of the client certificate.")
    options: dict[str, Any] = Field(
        {}, repr=False, description="Further kafka-python options, each given to the clients that know it."
    )

    @property
    def internal_topic(self) -> str:
        return self.topics.internal or f"{self.group_id}.batches"


class RedisSettings(Section):
    url: SecretStr | None = Field(
        None,
        description="`redis://`, `rediss://` or `unix://`; any node of a cluster. Unset: an embedded server.",
    )
    password: SecretStr | None = Field(None, description="Password, if the URL has none.")
    password_file: Path | None = Field(None, description="A file that holds the password.")
    options: dict[str, Any] = Field(
        {}, repr=False, description="Further redis-py options, such as `ssl_ca_certs`."
    )


class StateSettings(Section):
    dir: Path = Field(Path(".streamtd"), description="Folder of the embedded server.")
    memory: ByteSize | None = Field(
        None,
        description="The most that a scorer takes for all its scopes, with its embedded server, such as `3GB`. "
        "Unset: three quarters of the container's or the machine's memory.",
    )
    accept_gap: bool = Field(
        False, description="Go on when Kafka has deleted records that were never scored, instead of stopping."
    )
    purge_within: Duration = Field(
        timedelta(days=1),
        ge=timedelta(seconds=1),
        description="How long deleted text may stay in the embedded server's file and on the output topic.",
    )

    @property
    def purge_interval(self) -> timedelta:
        """Often enough to keep that promise with a turn to spare."""
        return self.purge_within / 4


class EstimationSettings(Options):
    algorithm: AlgorithmName = Field("calibrated-multif", description="The estimator behind `probability`.")
    compare: tuple[AlgorithmName, ...] = Field((), description="Estimators to run beside it, into `scores`.")
    min_claims: int = Field(
        2, ge=1, description="Claims a source needs to be fitted by the paper's estimators."
    )
    top_assertions: int | None = Field(
        None, ge=1, description="Give verdicts only to the widest-reaching so many."
    )

    @property
    def algorithms(self) -> list[str]:
        """The headline estimator, then the others."""
        return list(dict.fromkeys([self.algorithm, *self.compare]))


class HttpSettings(Section):
    host: str = Field("127.0.0.1", description="Where `/metrics`, `/healthz` and `/readyz` listen.")
    port: Port = Field(9464, description="Their port; 0 picks a free one.")


class UiSettings(Section):
    host: str = Field(
        "127.0.0.1", description="Where `streamtd ui` listens. It shows posts, and has no login."
    )
    port: Port = Field(9465, description="Its port; 0 picks a free one.")


class LogSettings(Section):
    level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="The least that is logged."
    )

    @field_validator("level", mode="before")
    @classmethod
    def _any_case(cls, level: object) -> str:
        return str(level).lower()


class Settings(Section):
    kafka: KafkaSettings = KafkaSettings()
    redis: RedisSettings = RedisSettings()
    state: StateSettings = StateSettings()
    window: WindowSettings = WindowSettings()
    assertions: AssertionSettings = AssertionSettings()
    estimation: EstimationSettings = EstimationSettings()
    verdicts: VerdictSettings = VerdictSettings()
    limits: Limits = Limits()
    http: HttpSettings = HttpSettings()
    ui: UiSettings = UiSettings()
    log: LogSettings = LogSettings()

    @property
    def memory(self) -> timedelta:
        """How far back events can still matter."""
        return self.window.length + self.window.retention
