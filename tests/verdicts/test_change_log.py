from streamtd.verdicts import change_log
from streamtd.verdicts.change_log import ChangeLog, changed_since


def test_a_reader_gets_the_keys_since_its_last_look_or_is_told_to_start_afresh(monkeypatch):
    monkeypatch.setattr(change_log, "_KEPT", 3)
    monkeypatch.setattr(change_log, "_MOST_KEYS", 2)
    log, stored = ChangeLog(), {}

    def since(seen):
        return changed_since(lambda _, fields: [stored.get(field) or b"" for field in fields], seen)

    for keys in (["1"], [], ["2", "-3"], ["2"], ["4"]):
        stored |= log.entry_for(keys)
    assert [since(seen) for seen in (4, 3, 1)] == [(4, set()), (4, {4}), (4, {2, -3, 4})]
    assert [since(seen)[1] for seen in (None, 0, 5)] == [None] * 3
    stored |= log.entry_for(["5", "6", "7"])
    assert since(4) == (5, None)
