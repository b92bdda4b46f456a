import os
import subprocess
import sys
import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.samples import BEES, ROOT


def test_the_wheel_works_away_from_the_checkout(tmp_path, write):
    [wheel] = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")

    def python(*arguments, **options):
        environment = os.environ | {"PYTHONPATH": str(site)}
        return subprocess.check_output(
            [sys.executable, *arguments], cwd=tmp_path, env=environment, text=True, **options
        )

    assert python("-c", "import otklik; print(otklik.__file__)").startswith(str(site))
    python("-m", "otklik", "init")
    python("-m", "otklik", "mine", write("a.txt", BEES))
    name, mined = python("-m", "otklik", "chat", input=f"как тебя зовут?\n{BEES[0]}").splitlines()
    assert "Мирра" in name
    assert mined == BEES[1]
