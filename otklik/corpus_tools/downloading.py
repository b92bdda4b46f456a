"""Fetching a file to mine."""

import mimetypes
from collections.abc import Callable
from email.message import Message
from pathlib import Path, PurePosixPath

import httpx

from otklik.corpus_tools.archives import BOMB_RATIO, BOMB_SIZE
from otklik.errors import BadFile
from otklik.progress import Progress

LARGEST = 100 << 30
TIMEOUT = 30  # seconds of silence


def is_url(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def without_login(url: str) -> str:
    scheme, _, rest = url.partition("://")
    host, slash, path = rest.partition("/")
    return f"{scheme}://{host.rpartition('@')[2]}{slash}{path}"


def download(url: str, target: Path, is_known: Callable[[str], bool], progress: Progress) -> str:
    """Returns a name for it that `is_known`, from the server, the URL or its content type."""
    try:
        with httpx.stream("GET", url, follow_redirects=True, timeout=TIMEOUT) as response, target.open("wb") as file:
            if not response.is_success:
                raise BadFile(f"the server answered {response.status_code} {response.reason_phrase}")
            for block in response.iter_bytes():
                file.write(block)
                if file.tell() > min(LARGEST, max(BOMB_SIZE, BOMB_RATIO * response.num_bytes_downloaded)):
                    raise BadFile(f"over {LARGEST >> 30} GB, or packed like an archive bomb")
                length = response.headers.get("Content-Length", "")
                progress("Downloading", response.num_bytes_downloaded, int(length) if length.isdigit() else LARGEST)
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise BadFile(f"can't download it: {error or type(error).__name__}") from None
    headers = Message()
    for header in ("Content-Disposition", "Content-Type"):
        headers[header] = response.headers.get(header, "")
    own = PurePosixPath(response.url.path).name or response.url.host
    names = [
        PurePosixPath(headers.get_filename("")).name,
        own,
        own + (mimetypes.guess_extension(headers.get_content_type()) or ""),
    ]
    return next(filter(is_known, names), own)
