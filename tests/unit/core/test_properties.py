import pytest
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.errors import MigrationError
from ansible_collections.kafka_ops.zk_migration.plugins.module_utils._core.properties import Properties, format_line
from hypothesis import given, settings
from hypothesis import strategies as st

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=300)
contents = st.text("ab=: \t\\\r\n#!é", max_size=30).map(lambda text: text.encode("latin-1"))
keys = st.text("ab =:#!\\é€", max_size=3)
values = st.text("ab =:#\\\né€😀", max_size=5).map(str.strip)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"a=1\nb:2\nc 3\nd\t=\f4\n  e = = 5\nf\n", {"a": "1", "b": "2", "c": "3", "d": "4", "e": "= 5", "f": ""}),
        (b"# a=1\n  ! b=2\nc=3 # kept\n", {"c": "3 # kept"}),
        (b"# a comment does not go on\\\na=1\n", {"a": "1"}),
        (rb"a\ b\=c\:d=x\ty\nz\\\q\u00e9", {"a b=c:d": "x\ty\nz\\qé"}),
        (rb"a=\ud83d\ude00", {"a": "😀"}),
        (b"a=1,\\\n   2,\\\r\n\t#3\nb=4", {"a": "1,2,#3", "b": "4"}),
        (b"a=1\\\\\nb=2\n", {"a": "1\\", "b": "2"}),
        (b"a=1\\\n\nb=2\n", {"a": "1", "b": "2"}),
        (b"\\\n# a=1\nb=2\n", {"b": "2"}),
        (b"a=1\na=2\n", {"a": "2"}),
        (b"a=1\r\nb=2\rc=3", {"a": "1", "b": "2", "c": "3"}),
        (b"a=caf\xe9\x85\xa0\n", {"a": "café\x85\xa0"}),
        (b"a=1 \t\x0b\n", {"a": "1"}),
        (b"a=1\\", {"a": "1"}),
    ],
)
def test_reading(content, expected):
    assert Properties.parse(content).values == expected


@pytest.mark.parametrize("content", [rb"dataDir=C:\users", rb"a=\u12"])
def test_a_malformed_unicode_escape_is_refused(content):
    with pytest.raises(MigrationError, match="four hex digits"):
        Properties.parse(content)


@pytest.mark.parametrize(
    ("content", "edit", "expected"),
    [
        (b"# \xe9\na : 1\r\nb=2", {"a": "9"}, b"# \xe9\na : 9\r\nb=2"),
        (b"  a = \\\n 1 \n", {"a": "1"}, b"  a = \\\n 1 \n"),
        (b"a=1,\\\n  2\nb=3\n", {"a": "9"}, b"a=9\nb=3\n"),
        (b"a=1\nb=2\na=3\n", {"a": "9"}, b"a=1\nb=2\na=9\n"),
        (b"a=1\nb=2\na=3\n", {"a": None, "c": None}, b"b=2\n"),
        (b"a\n", {"a": "1"}, b"a=1\n"),
        (b"", {"a": "h:1/k"}, b"a=h:1/k\n"),
        (b"a=1\r\n", {"b": "2"}, b"a=1\r\nb=2\r\n"),
        (b"a=1", {"b": "2"}, b"a=1\nb=2\n"),
        (b"a=1\\", {"b": "2"}, b"a=1\\\n\nb=2\n"),
        (b"a=1\\\n", {"b": "2"}, b"a=1\\\n\nb=2\n"),
        (b"a=1\\\r", {"b": "2"}, b"a=1\\\r\rb=2\n"),
    ],
)
def test_an_edit_changes_only_its_own_lines(content, edit, expected):
    assert bytes(Properties.parse(content).edited(edit)) == expected


def test_a_line_is_escaped_for_java():
    assert format_line("a b:#", "=é\\😀") == r"a\ b\:\#=\=\u00e9\\\ud83d\ude00"


def test_reverting_keeps_what_someone_else_changed():
    original = Properties.parse(b"a = 1\nb=2\n")
    since = Properties.parse(b"a = 9\nb=7\nours=1\n# theirs\n")
    assert bytes(since.reverted(original, ["a", "ours"])) == b"a = 1\nb=7\n# theirs\n"


def test_reverting_keeps_a_new_comment():
    original = Properties.parse(b"a=1")
    assert bytes(Properties.parse(b"a=9\n# why\n").reverted(original, ["a"])) == b"a=1\n# why\n"


@seeded
@given(contents, st.dictionaries(keys, st.none() | values, max_size=3))
def test_any_edit_gives_its_values_and_can_be_reverted(content, edit):
    original = Properties.parse(content)
    assert bytes(original) == content
    edited = Properties.parse(bytes(original.edited(edit)))
    assert edited.values == {key: value for key, value in (original.values | edit).items() if value is not None}
    assert bytes(edited.edited(edit)) == bytes(edited)
    assert bytes(edited.reverted(original, edit)) == content


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
def test_an_encoding_that_hides_a_key_from_java_is_refused(encoding):
    with pytest.raises(MigrationError, match="UTF-16 or has a byte order mark"):
        Properties.parse("broker.id=1\n".encode(encoding))


def test_a_byte_order_mark_before_a_comment_hides_no_key():
    assert Properties.parse("# ours\nbroker.id=1\n".encode("utf-8-sig")).values["broker.id"] == "1"
