"""Install other people's programs into the user's cache, and run them on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock
from platformdirs import user_cache_path

from astra.errors import AstraError

Command = Sequence[str | Path]
START_SECONDS = 240


def cached(name: str, build: Callable[[Path], object]) -> Path:
    """A folder that `build` fills once. One that was left half-built is built again."""
    folder = user_cache_path("astra") / "eval-apps" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{folder}.lock"):
        if not (folder / ".ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            build(folder)
            (folder / ".ready").touch()
    return folder


def from_pypi(package: str, version: str, *others: str) -> Path:
    """The `bin` folder of an environment that holds the package."""

    def build(folder: Path) -> None:
        run([sys.executable, "-m", "venv", folder])
        run([folder / "bin/python", "-m", "pip", "install", "--disable-pip-version-check", pinned, *others])

    pinned = f"{package}=={version}"
    return cached(f"{package}-{version}", build) / "bin"


def from_conda_forge(package: str, version: str) -> Path:
    def build(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise AstraError(f"{package} comes from conda-forge: install micromamba, or choose other apps with --app.")
        run(["micromamba", "create", "-y", "-p", folder, "-c", "conda-forge", f"{package}={version}"])

    return cached(f"{package}-{version}", build) / "bin"


def bare_environment(home: Path) -> dict[str, str]:
    """An app sees none of the user's keys, proxies or dot files."""
    return {"PATH": os.environ["PATH"], "HOME": str(home), "LANG": "C.UTF-8"}


def run(command: Command, **options: Any) -> None:
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    if done.returncode:
        raise AstraError(f"{Path(command[0]).name} failed: {(done.stdout + done.stderr)[-1000:]}")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


@contextmanager
def process_group(command: Command, **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """A process that ends with the block, and its children with it."""
    process = subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)
    try:
        yield process
    finally:
        with suppress(ProcessLookupError, subprocess.TimeoutExpired):
            os.killpg(process.pid, signal.SIGTERM)
            process.wait(5)
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def serving(command: Command, port: int, folder: Path, **options: Any) -> Iterator[None]:
    """Run a server in `folder`. The block starts once it listens on `port`."""
    log = folder / "server.log"
    with (
        log.open("wb") as output,
        process_group(command, cwd=folder, stdout=output, stderr=output, **options) as server,
    ):
        deadline = time.monotonic() + START_SECONDS
        while not _listens(port):
            if server.poll() is not None or time.monotonic() > deadline:
                raise AstraError(f"{Path(command[0]).name} did not start: {log.read_text(errors='replace')[-1000:]}")
            time.sleep(0.1)
        yield


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
