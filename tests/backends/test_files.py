import csv
import gzip
import json
import os
import tracemalloc

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xopen import xopen

from streamtd.backends.files import read_label_table, read_labels, read_records, write_csv
from streamtd.backends.files.json import spanning_records
from streamtd.backends.files.source import split_lines
from streamtd.core.errors import UserError
from streamtd.events.labels import Label
from streamtd.events.limits import Limits
from tests.events.samples import WHEN, WHEN_MS, decode, encode, events_of, own, reason

POSTS = [
    own("1", text='Café, "down"\nnow', urls=["https://a.example/x"], media=True),
    own("2", repost_of="1"),
]
LINES = b"".join(encode(post) + b"\n" for post in POSTS)
TABLE = f"""id,author,created_at,text,urls,media,repost_of
1,u7,{WHEN},"Café, ""down""\nnow",https://a.example/x,true,
2,u7,{WHEN},,,,1
"""


@pytest.fixture
def save(tmp_path):
    def save(content, name="input"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(tmp_path / name)

    return save


def records(path, **limits):
    return [record for chunk in read_records(path, Limits(**limits)) for record in chunk.records]


def records_before_error(path, match):
    found = []
    with pytest.raises(UserError, match=match):
        for chunk in read_records(path, Limits()):
            found += chunk.records
    return found


@pytest.mark.parametrize(
    "content",
    [
        LINES,
        LINES.rstrip(),
        b"\xef\xbb\xbf" + LINES.replace(b"\n", b"\r\n\r\n"),
        LINES.replace(b"\n", b"\r"),
        json.dumps(POSTS),
        json.dumps(POSTS, indent=2),
        "\n".join(json.dumps([post]) for post in POSTS),
        "\n".join(json.dumps(post, indent=2) for post in POSTS),
        TABLE,
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        "sep=;\n" + TABLE.replace(",", ";").replace("é;", "é,"),
        TABLE.replace(",", "\t").replace("é\t", "é,"),
        "Posts of Wednesday,,\n\n" + TABLE + ",,,,,,\n\n",
        TABLE.replace("id,author,created_at", "ID, Author ,Created At").replace("true", "TRUE"),
        TABLE.replace(",,,1", ",NULL,NA,1.0").replace("https://a.example/x", "['https://a.example/x']"),
        TABLE + TABLE.partition("\n")[0],
    ],
)
def test_every_form_gives_the_same_events(save, content):
    assert events_of(*records(save(content))) == events_of(*POSTS)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_compressed_whatever_its_name_and_truncated(tmp_path, save, suffix):
    lines = [encode(own(str(n * 7919))) for n in range(40_000)]
    path = tmp_path / f"events.{suffix}"
    with xopen(path, "wb", threads=0, compresslevel=1) as file:
        file.write(b"\n".join(lines))
    assert records(str(path)) == records(save(path.read_bytes())) == lines
    found = records_before_error(save(path.read_bytes()[:-200]), "truncated")
    assert len(found) > 20_000
    assert found == lines[: len(found)]


def test_unreadable_files(tmp_path, save):
    records_before_error(str(tmp_path / "missing"), "missing: No such file")
    records_before_error(str(tmp_path), "Is a directory")
    records_before_error(save(b"not gzip at all", "a.gz"), "cannot be read")
    records_before_error(save("name,age\nann,3\n"), "header that has id, author and created_at")
    records_before_error(save(TABLE.encode("cp1252")), "line 2: not UTF-8")
    for text in (TABLE, LINES.decode(), json.dumps(POSTS)):
        records_before_error(save(text.encode("utf-16")), "not UTF-8")


@pytest.mark.parametrize("content", ["", "\n\n", "[]", "id,author,created_at\n"])
def test_empty_files(save, content):
    assert records(save(content)) == []


@pytest.mark.parametrize(
    ("content", "lines"),
    [
        (b"garbage\n\n" + LINES, [1, 3, 4]),
        (b"[]\n" + LINES, [1, 2, 3]),
        ("Title\n" + TABLE, [3, 5]),
        ('[\n{\n"a": 1},\n\n{}]', [2, 5]),
    ],
)
def test_line_numbers(save, content, lines):
    (chunk,) = read_records(save(content), Limits())
    assert list(chunk.lines) == lines


def test_chunks_and_progress(save):
    chunks = list(read_records(save(LINES * 5500), Limits(), chunk=2000))
    assert [len(chunk.records) for chunk in chunks] == [2000] * 5 + [1000]
    progress = [chunk.progress for chunk in chunks]
    assert progress == sorted(progress)
    assert 0 < progress[0] < progress[-1] == 1


@pytest.mark.parametrize("first", [encode(own()) + b"\n", f"id,author,created_at\n1,u7,{WHEN}\n".encode()])
def test_pipe_yields_what_has_arrived(monkeypatch, first):
    reading, writing = os.pipe()
    with os.fdopen(reading) as pipe, os.fdopen(writing, "wb", buffering=0) as producer:
        monkeypatch.setattr("sys.stdin", pipe)
        producer.write(first + b"unfinished")
        chunk = next(read_records("-", Limits()))
    assert (events_of(*chunk.records), chunk.progress) == (events_of(own()), None)


def test_endless_line_is_rejected_in_bounded_memory(save):
    path = save(gzip.compress(b'{"text": "' + b"x" * 40_000_000 + b'"}\n' + LINES, 1))
    tracemalloc.start()
    long, *rest = records(path)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 10_000_000
    assert "limits.record_bytes" in reason(long)
    assert rest == LINES.splitlines()


def blocks(content, size):
    return [content[start : start + size] for start in range(0, len(content), size)]


@settings(derandomize=True)
@given(st.text("ab\r\n", max_size=30), st.integers(1, 7))
def test_lines_do_not_depend_on_blocks(text, size):
    found = [line for batch in split_lines(blocks(text.encode(), size), 100) for line in batch]
    assert found == text.encode().splitlines()


@pytest.mark.parametrize("size", [1, 2, 7, 1000])
def test_array_items_do_not_depend_on_blocks(size):
    items = [b'{"a": "]\\"\xc3\xa9 \xf0\x9f"}', b"12345", b'{"id": 90071992547409931234}', b"[1]"]
    batches = spanning_records(blocks(b"[" + b",\n".join(items) + b"]", size), 100)
    assert [pair for batch in batches for pair in zip(*batch, strict=True)] == list(
        zip(items, range(1, 5), strict=True)
    )


@pytest.mark.parametrize(("cut", "kept"), [(1, 2), (10, 1)])
def test_truncated_array(save, cut, kept):
    assert len(records_before_error(save(json.dumps(POSTS)[:-cut]), "truncated")) == kept


def dated(*dates):
    return "id;author;created_at\n" + "".join(f"{n};u7;{date}\n" for n, date in enumerate(dates))


@pytest.mark.parametrize(
    "date",
    [
        "10/22/2014 1:56 PM",
        "22.10.2014 13:56",
        "22/10/14 13:56",
        "2014/10/22 13:56",
        "22 Oct 2014 15:56 GMT+2",
    ],
)
def test_spreadsheet_dates(save, date):
    assert events_of(*records(save(dated(date))))[0].time == WHEN_MS


def test_later_date_settles_day_and_month(save):
    first, _ = events_of(*records(save(dated("02/11/2014 13:56", "22/11/2014 13:56"))))
    assert first.time == WHEN_MS + 11 * 86_400_000


@pytest.mark.parametrize("date", ["13:56", "October 22", "2014-10-22 13:56 XYZT", "soon"])
def test_partial_dates_are_not_guessed(save, date):
    assert "created_at" in reason(*records(save(dated(date))))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("2;u7;01/02/2024", "day or month"),
        ("2;u7;41934.58", "day count"),
        (f"5.2E+17;u7;{WHEN}", "rounded by a spreadsheet"),
        (f"2;u7;{WHEN};more", "more cells"),
        (f'2;"u7;{WHEN}\n3;u7;{WHEN}', "quotation mark"),
    ],
)
def test_doubtful_row_stops_with_its_cause(save, row, cause):
    assert len(records_before_error(save(dated(WHEN) + row), f"line 3: .*{cause}")) == 1


@pytest.mark.parametrize(
    ("columns", "cells", "column", "name"),
    [
        ("body", "Down", "body", "text"),
        ("Full Text", "Down", "Full Text", "text"),
        ("likes,Inhalt", "3,Die Brücke ist heute früh eingestürzt", "Inhalt", "text"),
        ("text,in_reply_to_status_id", "No,9", "in_reply_to_status_id", "reply_to"),
        ("text,reply_to,retweeted_status_id", "No,,9", "retweeted_status_id", "repost_of"),
        ("text,quotedTweetId", "No,9", "quotedTweetId", "quote_of"),
        ("text,parent_id", "No,9", "parent_id", "reply_to, repost_of or quote_of"),
    ],
)
def test_a_column_that_looks_like_the_text_or_the_parent_stops_the_file(save, columns, cells, column, name):
    content = f"id,author,created_at,{columns}\n1,u7,{WHEN},{cells}\n"
    assert records_before_error(save(content), f"column '{column}' is not read.*to {name}$") == []


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("text,body,reply_count,in_reply_to_user_id,retweeted,is_quote", "Down,Other,3,70,false,true"),
        ("text,reply_to,in_reply_to_status_id,parent_id", "No,9,9,9"),
        ("text,in_reply_to_status_id", "Down,NULL"),
        ("assertion,body", "k,Down"),
        ("repost_of,bio", "9,I write about boats and trains"),
    ],
)
def test_other_columns_are_ignored(save, columns, cells):
    assert len(records(save(f"id,author,created_at,{columns}\n1,u7,{WHEN},{cells}\n"))) == 1


@pytest.mark.parametrize(("cell", "scope"), [("NA", "NA"), ("NULL", "default"), ("", "default")])
def test_na_is_a_scope_for_posts_and_labels_alike(save, cell, scope):
    posts = records(save(f"id,author,created_at,scope\n1,u7,{WHEN},{cell}\n"))
    (label,) = read_labels(save(f"post_id,label,scope\n1,true,{cell}\n"))
    assert (list(decode(*posts).scopes), label.scope) == ([scope], scope)


@pytest.mark.parametrize(
    "content",
    [
        "post_id,label\n1,true\n2,false\n3,\n",
        "\ufeffChecks\r\n\r\nPost ID;Note;LABEL\r\n1;a;TRUE\r\n;;\r\n'2;b; False \r\n3;c;null",
        'source,post_id,label\n,"=""1""",1\n,2.0,0\n,3,\n',
        '{"post_id": 1, "label": true}\n\n{"post_id": "2", "label": false}\n{"post_id": "3", "label": null}',
    ],
)
def test_label_files(save, content):
    expected = [Label(post_id=id, label=label) for id, label in (("1", True), ("2", False), ("3", None))]
    assert read_labels(save(content)) == expected


@pytest.mark.parametrize(
    ("cell", "id"),
    [
        (cell, "123456789012345")
        for cell in ("123.456.789.012.345", "123 456 789 012 345", "1,23456789012345E+14")
    ]
    + [("１２", "12"), ("524922078638903297.0", "524922078638903297"), ("1,000", "1000")]
    + [(cell, cell) for cell in ("007", "12e45", "1e5", "192.168.100.200", "1.5", "张三")],
)
def test_ids_are_restored_from_spreadsheet_formats(save, cell, id):
    assert read_labels(save(f"post_id;label\n{cell};true"))[0].post_id == id


def test_label_table_keeps_other_columns(save):
    ((label, row),) = read_label_table(save("source,label,scope,note\nu7,no,storm,bot\n"))
    assert (label, row["note"]) == (Label(source="u7", label=False, scope="storm"), "bot")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("post_id,label\n1,true\n2,maybe\n", "line 3: label: must be true or false"),
        ("post_id,label\n5.24922E+17,true\n", "line 2: post_id 5.24922E.17 was rounded"),
        ("post_id,label\n,true\n", "line 2: a label needs exactly one"),
        ("post_id,label\n1,true\nTotal\n", "line 3: label: Field required"),
        ("post_id,label\n#REF!,true\n", "line 2: post_id #REF! is a spreadsheet's error"),
        ("post_id,label,Label\n", "more than one label"),
        (b'{"source": "Jos\xe9", "label": true}', "line 1: an id or a scope is not UTF-8"),
        ("id,verdict\n1,true\n", "header that has label"),
    ],
)
def test_bad_label_files(save, content, cause):
    with pytest.raises(UserError, match=cause):
        read_labels(save(content))


@pytest.mark.parametrize(
    ("cell", "written"),
    [(text, "'" + text) for text in ("=1+1", "+A1", "-1+2", "@SUM(A1)", "\t=1", " =1", "\n=1", '=A("b,c")')]
    + [(text, text) for text in ("9007199254740993", "-5", "a-b", "at://a/b", "", "é,\n")]
    + [(-0.5, "-0.5"), (None, ""), ("a\r=1", "a\n=1")],
)
def test_written_text_is_never_a_formula(tmp_path, cell, written):
    for row, expected in (([cell, 1], [written, "1"]), ([1, cell], ["1", written])):
        write_csv(tmp_path / "out.csv", ["a", "b"], [row])
        with (tmp_path / "out.csv").open(newline="", encoding="utf-8") as file:
            assert list(csv.reader(file)) == [["a", "b"], expected]


def test_written_ids_read_back(tmp_path):
    write_csv(tmp_path / "out.csv", ["source", "label"], [("@ann", True)])
    assert read_labels(tmp_path / "out.csv") == [Label(source="@ann", label=True)]


def test_unwritable_path(tmp_path):
    with pytest.raises(UserError, match="No such file"):
        write_csv(tmp_path / "missing" / "out.csv", ["a"], [])


def test_the_time_of_an_edit_is_read_like_any_date_and_can_settle_their_order(save):
    content = (
        "id,author,created_at,Edited At\n1,u7,01/02/2024 10:00,NA\n1,u7,01/02/2024 10:00,13/02/2024 9:00\n"
    )
    assert [
        (post["created_at"], post.get("edited_at")) for post in map(json.loads, records(save(content)))
    ] == [
        ("2024-02-01T10:00:00", None),
        ("2024-02-01T10:00:00", "2024-02-13T09:00:00"),
    ]
    records_before_error(
        save(f"id,author,created_at,edited_at\n1,u7,{WHEN},41934.58\n"), "edited_at 41934.58"
    )
