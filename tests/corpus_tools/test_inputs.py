import gzip
import io
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from otklik.corpus_tools.inputs import Finder, Problem
from tests.samples import zipped

TEXT = "- Да?\n- Нет.\n".encode()


def tarred(members):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w:gz") as archive:
        for name, content in members.items():
            entry = tarfile.TarInfo(name)
            entry.size, entry.type = len(content or b""), tarfile.SYMTYPE if content is None else tarfile.REGTYPE
            archive.addfile(entry, io.BytesIO(content or b""))
    return data.getvalue()


@pytest.fixture
def find(tmp_path):
    """Each file's name with its bytes, and each problem's file with its cause."""
    (scratch := tmp_path / "scratch").mkdir()

    def contents(given, data=None):
        if data is not None:
            (given := tmp_path / given).write_bytes(data)
        result = {}
        for found in Finder(scratch).find([given]):
            if isinstance(found, Problem):
                result[found.file.removeprefix(f"{tmp_path}/")] = found.cause
            else:
                with found.open() as stream:
                    result[found.name] = stream.read()
        return result

    return contents


def test_archives_inside_archives_are_opened_and_nothing_is_written_by_a_members_name(find, tmp_path):
    members = {
        "../a.xml.gz": gzip.compress(TEXT),
        "b.fb2.zip": zipped({"b.fb2": TEXT}),
        "link.txt": None,
        "c.zip": b"PK",
    }
    assert find("x.tar.gz", tarred(members)) == {
        "x.tar.gz/../a.xml.gz/a.xml": TEXT,
        "x.tar.gz/b.fb2.zip/b.fb2": TEXT,
        "x.tar.gz/c.zip": "File is not a zip file",
    }
    assert sorted(path.name for path in tmp_path.iterdir()) == ["scratch", "x.tar.gz"]


ZEROS = bytes(40_000_000)


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.txt.gz", lambda: gzip.compress(ZEROS, 9), "archive bomb"),
        ("a.tgz", lambda: tarred({"a.bin": ZEROS}), "archive bomb"),
        ("a.zip", lambda: zipped({f"{n}.txt": ZEROS[:1_000_000] for n in range(40)}), "archive bomb"),
        ("a.zip", lambda: zipped({"b.zip": zipped({"c.txt": ZEROS})}), "archive bomb"),
        ("a.zip", lambda: zipped({"b.zip": zipped({"c.zip": zipped({"d.zip": zipped({"e.txt": TEXT})})})}), "nested"),
        ("a.txt.gz", lambda: gzip.compress(TEXT * 99)[:-20], "ended before"),
        ("a.tar", lambda: b"not a tar", "truncated header"),
    ],
)
def test_a_bomb_or_a_broken_archive_is_named(find, name, data, cause):
    [found] = find(name, data()).values()
    assert cause in found


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    pages = {
        "/%D1%87%D0%B0%D0%B9.txt": (200, {}, TEXT),
        "/moved": (302, {"Location": "/a.zip"}, b""),
        "/a.zip": (200, {}, zipped({"a.txt": TEXT})),
        "/get?id=1": (200, {"Content-Disposition": 'attachment; filename="../book.fb2"'}, TEXT),
        "/works/1": (200, {"Content-Type": "text/html; charset=utf-8"}, TEXT),
        "/cut.txt": (200, {"Content-Length": "999"}, TEXT),
        "/local.txt": (302, {"Location": "file:///absent.txt"}, b""),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            status, headers, body = pages.get(self.path, (404, {}, b""))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def test_urls(find, site):
    names = {"чай.txt": "чай.txt", "moved": "a.zip/a.txt", "get?id=1": "book.fb2", "works/1": "1.html"}
    for path, name in names.items():
        assert find(f"http://{site}/{path}") == {name: TEXT}
    for path, cause in {
        "absent.txt": "answered 404",
        "cut.txt": "can't download",
        "local.txt": "can't download",
    }.items():
        [(file, found)] = find(f"http://anna:hunter2@{site}/{path}").items()
        assert (file, cause in found) == (f"http://{site}/{path}", True)
