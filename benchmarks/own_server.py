"""A throw-away OpenSearch on a free port of this machine."""

import os
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from beam_xel.index.connection import Connection
from benchmarks.inputs import ROOT

DEFAULT_FOLDER = Path(tempfile.gettempdir(), "beam-xel-benchmarks")
_SCRIPT = str(ROOT / ".ci/opensearch.sh")


class OwnServer:
    def __init__(self, folder: Path = DEFAULT_FOLDER) -> None:
        self.folder = folder
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self.url = f"http://127.0.0.1:{self._port}"

    def start(self) -> None:
        command = ["bash", _SCRIPT, "start", str(self.folder), str(self._port)]
        env = {"OPENSEARCH_HEAP": "512m"} | dict(os.environ)
        subprocess.run(command, check=True, env=env, stdout=subprocess.DEVNULL)

    def __enter__(self) -> "OwnServer":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(Exception):  # the server may be down; then its next run deletes them
            made = Connection(self.url).request("GET", "/trial-*/_alias", patience=2)[1]
            for name in made:
                Connection(self.url).request("DELETE", f"/{name}")
        subprocess.run(["bash", _SCRIPT, "stop", str(self.folder)], check=True)
