import re

import pytest

from otklik import OtklikError
from otklik.settings import EXAMPLE, Settings, load_settings


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_variables_override_the_file(tmp_path, monkeypatch, encoding):
    (path := tmp_path / "otklik.toml").write_text('[persona]\nname = "Глеб"\nage = 30\naddress = "Ты"\n', encoding)
    monkeypatch.setenv("OTKLIK_PERSONA__AGE", "41")
    persona = load_settings(path).persona
    assert (persona.name, persona.age, persona.address, persona.city) == ("Глеб", 41, "ты", "Казань")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("[persona]\nnmae = 'x'", "unknown field `nmae`"),
        ("[persona]\ngender = 'он'", "gender"),
        ("[persona", "Expected"),
        ("[characters.'Ася']\nage = 'юная'", r"characters\.Ася"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(tmp_path, content, cause):
    (path := tmp_path / "otklik.toml").write_text(content, "utf-8")
    with pytest.raises(OtklikError, match=rf"otklik\.toml: .*{cause}"):
        load_settings(path)


def test_a_bad_variable_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("OTKLIK_PERSONA__AGE", "много")
    with pytest.raises(OtklikError, match="OTKLIK_PERSONA__AGE"):
        load_settings(tmp_path / "absent.toml")


def test_the_example_shows_every_setting_with_its_default(tmp_path):
    uncommented, count = re.subn(r"(?m)^# (\w+ = )", r"\1", EXAMPLE.read_text("utf-8"))
    (path := tmp_path / "otklik.toml").write_text(uncommented, "utf-8")
    assert load_settings(path) == Settings()
    sections = [getattr(Settings(), name) for name in Settings.__struct_fields__ if name != "characters"]
    known = sum(len(getattr(each, "__struct_fields__", [each])) for each in sections)
    assert count == known - 1  # TOML can't write the seed's "none"
