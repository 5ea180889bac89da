import json

import pytest

from streamtd.backends.files.input import FileInput
from streamtd.evaluation.answers import answers_from, label_draws
from streamtd.evaluation.contenders import contenders
from streamtd.evaluation.protocols import by_reactions_seen
from streamtd.evaluation.recording import Recording
from streamtd.evaluation.trial import Trial
from streamtd.events.labels import Label
from streamtd.settings import Settings


def test_each_assertion_is_cut_off_after_its_first_reactions(tmp_path):
    reposts = {"small": 3, "large": 9}
    events = [
        {"id": post, "author": post, "created_at": 1_600_000_000, "assertion": post} for post in reposts
    ]
    events += [
        {"id": f"{post}{n}", "author": f"u{n}", "created_at": 1_600_000_100 - n, "repost_of": post}
        for post, count in reposts.items()
        for n in range(count)
    ]
    (tmp_path / "events").write_text("\n".join(map(json.dumps, events)))
    settings = Settings()
    trial, recording = Trial(settings), Recording()
    trial.add(recording.keep(FileInput(trial.toolkit).batches([str(tmp_path / "events")])))

    answers, voting = (
        answers_from([Label(post_id="small", label=True)]),
        contenders(settings.estimation, ["voting"]),
    )
    curve = by_reactions_seen(trial, recording, voting, answers, label_draws(1, 0))
    votes = {seen: results["voting"][0].probability[0] for seen, results in curve}
    assert votes == pytest.approx({1: 2 / 2, 2: 3 / 3, 5: 4 / 6, 10: 4 / 10})
