import pytest
from hypothesis import given
from hypothesis import strategies as st

from sorterd.stores.maildir.filenames import Filename

names = st.text("aZ1.,:;!2=UST\n\udcff", min_size=1)


@given(names)
def test_any_name_is_put_together_again_unchanged(name):
    assert str(Filename.parse(name)) == name


@given(
    st.from_regex(r"[0-9]{3}\.[A-Z0-9_]+\.[a-z.-]+", fullmatch=True),
    st.lists(st.sampled_from([",S=10", ",W=12", ",U=7", ",FMD5=7e33"]), unique=True),
    st.sampled_from([":2,", ";2,", "!2,"]),
    st.text("DFRSTab"),
)
def test_only_the_sync_fields_are_dropped(unique, fields, marker, flags):
    parsed = Filename.parse(unique + "".join(fields) + marker + flags)
    kept = "".join(field for field in fields if field[1] in "SW")
    assert (parsed.unique, parsed.flags) == (unique, flags)
    assert str(parsed.unsynced()) == unique + kept + marker + flags


@pytest.mark.parametrize(
    ("name", "expected"), [("1.x", "1.x:2,ab"), ("1.x:2,SFz", "1.x:2,FSab"), ("1;2,", "1;2,ab")]
)
def test_flags_are_written_in_ascii_order(name, expected):
    assert str(Filename.parse(name).with_letters("ba")) == expected
