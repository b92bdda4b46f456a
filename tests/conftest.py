import os
import signal
import subprocess
import sys
from uuid import uuid4

if "PYTEST_XDIST_WORKER" in os.environ:  # each has a core, and threads that spin on the others' slow them all
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import hypothesis
import pytest
from click.testing import CliRunner
from sqlalchemy import create_engine, make_url

from otklik import Bot
from otklik.cli import otklik as cli
from otklik.database import open_database
from otklik.home import Home
from otklik.ranker.model import Model

hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=150)
hypothesis.settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the commands that tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption(
        "--no-skips", action="store_true", help="fail a test that lacks Postgres or Chromium instead of skipping it"
    )


@pytest.fixture
def missing(request):
    return pytest.fail if request.config.getoption("--no-skips") else pytest.skip


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    """No test sees the developer's settings or data."""
    for variable in [name for name in os.environ if name.startswith("OTKLIK_")]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("OTKLIK_HOME", str(tmp_path / "мой бот"))


@pytest.fixture
def settings(monkeypatch):
    """settings(persona__name="Глеб") sets OTKLIK_PERSONA__NAME."""

    def set_variables(**values):
        for name, value in values.items():
            monkeypatch.setenv(f"OTKLIK_{name.upper()}", str(value))

    return set_variables


@pytest.fixture
def bot():
    with Bot.open() as bot:
        yield bot


@pytest.fixture(params=["sqlite", "postgres"])
def any_database(request, monkeypatch, missing, own_home):
    """Runs the test on each database."""
    if request.param == "sqlite":
        yield
        return
    if not (server := os.environ.get("TEST_POSTGRES_URL")):
        missing("set TEST_POSTGRES_URL to a Postgres server where tests may create databases")
    url, name = make_url(server), f"otklik_test_{uuid4().hex}"
    admin = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with admin.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        monkeypatch.setenv("OTKLIK_DATABASE__URL", url.set(database=name).render_as_string(hide_password=False))
        yield
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    admin.dispose()


@pytest.fixture
def home(any_database):
    return Home()


@pytest.fixture
def engine(home):
    engine = open_database(home.database_url)
    yield engine
    engine.dispose()


@pytest.fixture(scope="session")
def model():
    return Model()


@pytest.fixture
def otklik():
    """Runs a command in this process and checks its exit status."""

    def run(*arguments, input=None, status=0):
        result = CliRunner().invoke(cli, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def spawn():
    """Starts a command as a process of its own, in its own group as a shell would."""
    started = []

    def start(*arguments, **options):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [sys.executable, "-m", "otklik", *map(str, arguments)]
        started.append(subprocess.Popen(command, encoding="utf-8", start_new_session=True, **pipes | options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


@pytest.fixture
def write(tmp_path):
    """Writes dialogues, each a list of turns, as a dash-line list."""

    def write_dialogues(name, *dialogues):
        path = tmp_path / "texts" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join("".join(f"- {turn}\n" for turn in turns) for turns in dialogues), "utf-8")
        return path

    return write_dialogues


@pytest.fixture(scope="session")
def small_transformer(tmp_path_factory):
    """A real sentence-transformers folder, with a random vector for each letter."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import StaticEmbedding
    from tokenizers import Tokenizer, models

    letters = Tokenizer(models.BPE({chr(ord("а") + at): at for at in range(32)}, []))
    folder = tmp_path_factory.mktemp("transformer")
    SentenceTransformer(modules=[StaticEmbedding(letters, embedding_dim=16)]).save(str(folder), create_model_card=False)
    return folder
