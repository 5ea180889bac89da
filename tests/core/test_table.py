import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from streamtd.core.table import NONE, Table

KEYS = st.lists(st.integers(-(2**63), 2**63 - 1).filter(bool) | st.integers(1, 40), max_size=30)


def new_table():
    return Table([("value", "<i8")], [("scratch", "<i4")], page_bits=2)


@given(st.lists(st.tuples(st.sampled_from(["put", "drop", "reload"]), KEYS), max_size=25))
def test_a_table_behaves_as_a_dict_through_drops_and_reloads(steps):
    table, expected, pages = new_table(), {}, {}
    for number, (action, keys) in enumerate(steps):
        keys = np.array(keys, np.int64)
        if action == "put":
            slots = table.obtain(keys)
            table.rows["value"][slots] = number
            table.touch(slots)
            expected |= dict.fromkeys(keys.tolist(), number)
        elif action == "drop":
            slots = table.find(keys)
            table.drop(slots[slots != NONE])
            expected = {key: value for key, value in expected.items() if key not in keys.tolist()}
        else:
            pages = {page: content for page, content in (pages | table.changes()).items() if content}
            table = new_table()
            table.restore(pages)
        assert len(table) == len(expected)
        found = table.find(np.array(list(expected), np.int64))
        assert table.rows["value"][found].tolist() == list(expected.values())
        assert ((table.find(keys) != NONE) == [key in expected for key in keys.tolist()]).all()


def test_only_touched_pages_are_written_again():
    table = new_table()
    table.obtain(np.arange(1, 101))
    assert len(table.changes()) == 25
    table.touch(table.find(np.array([50])))
    assert list(table.changes()) == ["12"]
