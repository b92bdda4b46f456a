import json
import shutil

from tests.samples import BEES, BOAT, CHATS

ODD = "Ёжик и ко 100% %41 %(x)s #1 ?a=b&c [я] 'ю' $HOME"


def test_every_step_works_in_folders_with_odd_names(otklik, write, tiny_model, tmp_path, monkeypatch):
    monkeypatch.setenv("OTKLIK_HOME", str(home := tmp_path / "homes" / ODD))
    folder = write(f"{ODD}/{ODD}.txt", BEES).parent
    shutil.copy(CHATS, folder)
    (faq := tmp_path / f"{ODD}.csv").write_text(f"Вопрос,Ответ\n{BOAT[0]},{BOAT[1]}\n", "utf-8")

    def replies():
        lines = otklik("chat", "--json", input=f"{BEES[0]}\n{BOAT[0]}").stdout.splitlines()
        return [(reply["text"], reply["source"].startswith(ODD)) for reply in map(json.loads, lines)]

    otklik("init")
    otklik("model", "use", shutil.copytree(tiny_model, tmp_path / ODD))
    otklik("mine", folder)
    otklik("teach", faq)
    assert replies() == [(BEES[1], True), (BOAT[1], True)]
    assert "now uses" in otklik("train", "--epochs", 1, "--force").stdout
    assert replies() == [(BEES[1], True), (BOAT[1], True)]
    assert list(home.parent.iterdir()) == [home]  # nothing took a part of the name for the whole
    assert (home / "otklik.db").is_file()
