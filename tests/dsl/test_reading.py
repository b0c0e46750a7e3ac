import pytest

from pacdsl.dsl import limits
from pacdsl.dsl.diagnostics import Fault
from pacdsl.dsl.reading import read_source


def test_text_is_kept_exactly(tmp_path):
    path = tmp_path / "größe.pac"
    path.write_bytes("\ufeffa = 1\r\n# é".encode())
    source = read_source(path, "größe.pac")
    assert (source.text, source.path) == ("\ufeffa = 1\r\n# é", "größe.pac")


@pytest.mark.parametrize(
    ("data", "code", "said"),
    [
        ("a = 1".encode("utf-16"), "unreadable", "UTF-16"),
        ("a = 1\n# é".encode("latin-1"), "unreadable", "line 2"),
        (b"#" * (limits.FILE_BYTES + 1), "limit", "500,000 bytes"),
    ],
    ids=["utf-16", "latin-1", "large"],
)
def test_bad_contents_are_refused(tmp_path, data, code, said):
    (tmp_path / "a.pac").write_bytes(data)
    with pytest.raises(Fault, match=said) as raised:
        read_source(tmp_path / "a.pac")
    assert raised.value.code == code


@pytest.mark.parametrize(("name", "said"), [("", "is a folder"), ("a.pac", "there is no file"), ("a\0", "file's name")])
def test_bad_paths_are_refused(tmp_path, name, said):
    with pytest.raises(Fault, match=said):
        read_source(tmp_path / name)


def test_a_misspelt_file_gets_the_nearest(tmp_path):
    (tmp_path / "bracket.pac").touch()
    with pytest.raises(Fault) as raised:
        read_source(tmp_path / "braket.pac")
    assert "bracket.pac" in raised.value.hint
