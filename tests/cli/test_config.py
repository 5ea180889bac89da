import os
from datetime import timedelta
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from streamtd.backends.config import load_settings, read_secret
from streamtd.backends.config_yaml import parse_yaml
from streamtd.core.errors import UserError
from streamtd.settings import Settings
from tests.harness.deployment import streamtd

SHIPPED = Path(__file__).parents[2] / "config.yaml"
SECRET = "hunter2"


@pytest.fixture
def load(tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("STREAMTD_")]:
        monkeypatch.delenv(name)

    def load(content="", flags=None, **variables):
        path = tmp_path / "settings.yaml"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        for name, value in variables.items():
            monkeypatch.setenv(f"STREAMTD_{name}", value)
        return load_settings(str(path), flags)

    return load


def test_the_shipped_file_is_the_defaults_with_comparisons(load):
    compare = {"compare": ["em-multif", "pem-multif", "cem-multif"]}
    assert load(SHIPPED.read_text()).model_dump() == Settings(estimation=compare).model_dump()


def test_the_shipped_file_is_valid_with_its_examples_switched_on(load):
    settings = load(SHIPPED.read_text().replace("\n  # ", "\n  "))
    assert (settings.kafka.replication, settings.redis.password_file.name) == (3, "redis-password")


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"---\n{text}...\n",
        lambda text: f"{text}---\n",
        lambda text: text.replace("\n  ", "\n    "),
        lambda text: text.replace("bootstrap_servers", "Bootstrap-Servers"),
        lambda text: text.replace("cosine", "Cosine"),
        lambda text: yaml.safe_dump(yaml.safe_load(text), default_flow_style=True),
        lambda text: yaml.safe_dump(yaml.safe_load(text), default_style='"'),
    ],
)
def test_other_ways_to_save_the_file(load, save):
    assert load(save(SHIPPED.read_text())) == load(SHIPPED.read_text())


def test_flags_beat_variables_which_beat_the_file(load):
    settings = load(
        "window: {length: 1h, retention: 1d, step: 1s}",
        {"window.step": "3s", "window.length": None},
        WINDOW__RETENTION="2d",
        WINDOW__STEP="2s",
    )
    window = settings.window
    assert (window.length, window.retention, window.step) == (
        timedelta(hours=1),
        timedelta(days=2),
        timedelta(seconds=3),
    )
    assert window.clock_skew == Settings().window.clock_skew


def test_only_loading_reads_variables_and_it_tells_what_was_set(load):
    settings = load("state.accept_gap: true", HTTP__PORT="1", STATE__DIR="", LOG="not a section")
    assert (settings.http.port, Settings().http.port) == (1, 9464)
    assert settings.state.model_fields_set == {"accept_gap"}


@pytest.mark.parametrize(
    ("variable", "meant"), [("KAFAK__GROUP_ID", "kafka"), ("KAFKA__TOPICS__INPT", "kafka.topics.input")]
)
def test_a_misspelled_variable_gets_a_hint(load, variable, meant):
    with pytest.raises(UserError, match=f"did you mean {meant}[?]"):
        load(**{variable: "a"})


def test_an_option_of_its_own_beats_the_same_one_among_several(load):
    settings = load(KAFKA__OPTIONS__RETRIES="2", KAFKA__OPTIONS="{retries: 1, linger_ms: 7}")
    assert settings.kafka.options == {"retries": 2, "linger_ms": 7}


def test_a_variable_names_the_file_unless_the_flag_does(load):
    assert load("log.level: error", CONFIG=str(SHIPPED)).estimation.compare == ()
    assert load_settings().estimation.compare[0] == "em-multif"


def test_an_empty_value_means_the_default(load):
    assert load("kafka:\nhttp: {port: null}\nredis: {url: 'redis://cache'}", REDIS__URL="") == Settings()


@pytest.mark.parametrize("written", ["a:1,b:2", "a:1, b:2,", "[a:1, b:2]", '["a:1", "b:2"]'])
def test_lists(load, written):
    assert load(f"kafka.bootstrap_servers: {written}").kafka.bootstrap_servers == ("a:1", "b:2")
    assert load(KAFKA__BOOTSTRAP_SERVERS=written).kafka.bootstrap_servers == ("a:1", "b:2")


@pytest.mark.parametrize(
    "password", ["0123", "123456", "1.10", "1e5", "0x1F", "1_000", "12:30", "no", "2024-01-02", "a#b", "="]
)
def test_a_password_stays_as_typed(load, password):
    from_file = load(f"redis:\n  password: {password}\n  options:\n    ssl_password: {password}")
    from_variables = load(REDIS__PASSWORD=password, REDIS__OPTIONS__SSL_PASSWORD=password)
    for redis in (from_file.redis, from_variables.redis):
        assert (redis.password.get_secret_value(), redis.options) == (password, {"ssl_password": password})


@given(st.from_regex(r"[0-9A-Za-z][0-9A-Za-z._+:-]*[0-9]", fullmatch=True))
def test_no_value_is_reinterpreted(value):
    assert parse_yaml(f"name: {value}", "test") == {"name": value}


def test_values_take_their_settings_types(load):
    settings = load(
        "kafka.group_id: 2024.10\nhttp.port: 0100\nstate: {accept_gap: yes, dir: ~/state}\n"
        "assertions.languages: [no]\nwindow.max_events: 1_000\nestimation.tolerance: 1e-3"
    )
    assert (settings.kafka.group_id, settings.http.port) == ("2024.10", 100)
    assert (settings.state.accept_gap, settings.state.dir) == (True, Path.home() / "state")
    assert settings.assertions.languages == ("no",)
    assert (settings.window.max_events, settings.estimation.tolerance) == (1000, 0.001)


def test_client_options_are_typed_and_merged(load):
    settings = load(
        "kafka.options: {linger.ms: 7, api_version: [3, 9], ssl_ciphers: '1', client_id: 007, retries: 1}",
        KAFKA__OPTIONS__RETRIES="2",
        REDIS__OPTIONS='{"ssl_check_hostname": false}',
    )
    expected = {"linger_ms": 7, "api_version": [3, 9], "ssl_ciphers": "1", "client_id": "007", "retries": 2}
    assert (settings.kafka.options, settings.redis.options) == (expected, {"ssl_check_hostname": False})


def test_anchors_and_merges(load):
    settings = load("http: &listen {host: 127.0.0.2, port: 1}\nui: {<<: *listen, port: 2}")
    assert (settings.ui.host, settings.ui.port) == ("127.0.0.2", 2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("window: {lenght: 1h}", "unknown setting window.lenght; did you mean window.length?"),
        ("kafka:\ngroup_id: a", "unknown setting group_id; did you mean kafka.group_id?"),
        ("colour: red", "unknown setting colour; expected kafka, redis"),
        ("window: {length: soon}", "setting window.length: expected a duration"),
        ("window: {length: 1:30}", "setting window.length: expected a duration"),
        ("http: {port: true}", "setting http.port"),
        ("estimation: {compare: [votng]}", "votng"),
        ("window: 24h", "setting window: expected lines of `name: value`"),
        ("log: {}\nlog: {}", "line 2: this name is given twice"),
        ("log: {level: info}\nLOG.LEVEL: error", "log.level is given twice"),
        ("log: {}\n---\nui: {}", "more than one YAML document"),
        ("log:\n\tlevel: info", "line 2: YAML takes spaces here, not a tab"),
        ("log:\n    level: info\n  ui: {}", "line 3: expected `name: value`, indented like its neighbours"),
        ("log:\xa0{}\nui: {}", "this file has no-break spaces"),
        ("```yaml\nlog: {}\n```", "line 1: remove any Markdown fence"),
        (b"# caf\xe9\n", "not YAML in UTF-8"),
    ],
)
def test_a_mistake_gets_one_clear_line(load, content, message):
    with pytest.raises(UserError) as refusal:
        load(content)
    assert message in str(refusal.value)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    "form",
    [
        *(f"redis:\n  password: {sign}%s" for sign in ("*", "&", "!", "!!", "@", "`", "|", "[", "'", "a: ")),
        "redis:\n  password: !!int %s",
        "redis:\n  password: !!bool %s",
        "redis:\n  password: {%s}",
        "redis:\n  password:%s",
        "redis: {password:%s}",
        "redis: {options: {ssl_password:%s}}",
        "redis: {pasword: %s}",
        "redis: redis://:%s@cache",
        "redis: {password: %s, password: other}",
    ],
)
def test_no_error_shows_a_secret(load, form):
    with pytest.raises(UserError) as refusal:
        load(form % SECRET)
    assert SECRET not in str(refusal.value)


def test_printed_settings_show_no_secret(load):
    settings = load(f"redis: {{url: 'redis://:{SECRET}@cache', options: {{ssl_password: {SECRET}}}}}")
    assert SECRET not in repr(settings)


def test_a_secret_file_wins_and_loses_only_its_line_end(load, tmp_path):
    (tmp_path / "secret").write_bytes(" päss \r\n".encode())
    redis = load(f"redis: {{password: other, password_file: {tmp_path}/secret}}").redis
    assert read_secret(redis.password, redis.password_file) == " päss "
    with pytest.raises(UserError, match="can't be read"):
        read_secret(None, tmp_path / "missing")


def test_variables_of_a_kubernetes_service_are_ignored_but_a_missing_underscore_is_not(load):
    assert load(PORT="tcp://10.0.0.1:1", UI_PORT="tcp://10.0.0.2:1", SERVICE_HOST="10.0.0.1") == Settings()
    with pytest.raises(UserError, match="did you mean STREAMTD_REDIS__URL"):
        load(REDIS_URL="redis://cache")


def test_the_command_reports_a_missing_file_in_one_line(tmp_path):
    done = streamtd("schema", "--config", "missing.yaml", status=1, cwd=tmp_path)
    assert done.stderr == "streamtd: missing.yaml: No such file or directory\n"
