"""Real processes for tests and benchmarks: Redis, workers, the service, and a stand-in LMS."""

import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import redis
import requests

from tasks.store.workers import WorkerStore
from tasks.workers.private_host import redis_program

ROOT = Path(__file__).parent.parent
GRADER = str(Path(sys.executable).with_name("grader"))
SECRET = "whsec_AAECAwQFBgcICQoLDA0ODxAREhMUFRYX"


def environment(**settings):
    """This environment with only the given GRADER_* settings."""
    clean = {name: value for name, value in os.environ.items() if not name.startswith("GRADER_")}
    named = {k if k.isupper() else f"GRADER_{k.upper()}": str(v) for k, v in settings.items()}
    return clean | named


def grader(*arguments, stdin=None, cwd=None, **settings):
    command = [GRADER, *map(str, arguments)]
    env = environment(**settings)
    return subprocess.run(
        command, input=stdin, capture_output=True, text=True, env=env, cwd=cwd, timeout=180
    )


def until(condition, seconds=90):
    """Wait for something to become true. The limit only stops a failing test from hanging."""
    deadline, pause = time.monotonic() + seconds, 0.03
    while time.monotonic() < deadline:
        with suppress(redis.ConnectionError, requests.ConnectionError, psutil.Error):
            if found := condition():
                return found
        # Asking often would take the CPU from what is awaited.
        time.sleep(pause)
        pause = min(1.3 * pause, 0.3)
    raise AssertionError("It never happened.")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def read_lines(path):
    return [json.loads(line) for line in Path(path).read_bytes().splitlines()]


def write_lines(path, records):
    Path(path).write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


class Rig:
    """A Redis with AOF, or fakeredis if there is none, and whatever is started on it."""

    def __init__(self, **settings):
        self._folder = tempfile.TemporaryDirectory(prefix="rig-", dir="/tmp")
        self.folder = Path(self._folder.name)
        self.url = f"unix://{self.folder}/redis.sock"
        self.settings = {"redis_url": self.url, "concurrency": 2, **settings}
        self.client = redis.Redis.from_url(self.url, protocol=2, retry=None)
        self.log = self.folder / "log"
        self.processes = []
        self.port = free_port()
        self.http = f"http://127.0.0.1:{self.port}"
        self.start_redis()

    def start(self, *command, **settings):
        with self.log.open("a") as log:
            env = environment(**self.settings | settings)
            process = psutil.Popen(list(map(str, command)), env=env, stdout=log, stderr=log)
        self.processes.append(process)
        return process

    def start_redis(self):
        path = self.folder / "redis.sock"
        if program := redis_program():
            flags = ["--port", 0, "--unixsocket", path, "--dir", self.folder, "--appendonly", "yes"]
            self.redis = self.start(program, *flags, "--save", "")
        else:
            self.redis = self.start(sys.executable, "-m", "tasks.workers.fake_redis", path)
        until(self.client.ping)

    def start_worker(self, *queues, wait=True, **settings):
        flags = [part for queue in queues for part in ("--queue", queue)]
        self.worker = worker = self.start(GRADER, "worker", *flags, **settings)

        def listening():
            return [w for w in WorkerStore(self.client).listening() if f"-{worker.pid}@" in w.name]

        if wait:
            until(lambda: len(listening()) == (len(queues) + ("live" in queues) or 4))
        return worker

    def start_service(self, **settings):
        self.service = self.start(
            GRADER, "serve", "--port", self.port, "--data-dir", self.folder / "data", **settings
        )
        until(lambda: requests.get(f"{self.http}/health").ok)

    def run(self, *arguments, **options):
        return grader(*arguments, **self.settings | options)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in reversed(self.processes):
            kill_tree(process)
        self.client.close()
        self._folder.cleanup()


class Postgres:
    """A server of its own, on loopback."""

    programs = max(Path("/usr/lib/postgresql").glob("*/bin"), default=None)

    def __init__(self):
        self._folder = tempfile.TemporaryDirectory(prefix="pg-", dir="/tmp")
        self.folder, self.port = Path(self._folder.name), free_port()
        # It refuses to run as root.
        self._as = {"user": "postgres", "cwd": "/"} if os.geteuid() == 0 else {}
        if self._as:
            shutil.chown(self.folder, "postgres")
        make = [self.programs / "initdb", "-NA", "trust", "-U", "grader", "-E", "UTF8", self.folder]
        subprocess.run(make, check=True, capture_output=True, **self._as)
        self.url = f"postgresql://grader@127.0.0.1:{self.port}/postgres"
        self.start()

    def start(self):
        flags = ["-D", self.folder, "-k", self.folder, "-h", "127.0.0.1", "-p", str(self.port)]
        ready = [self.programs / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
        self.process = psutil.Popen(
            [self.programs / "postgres", *flags], stderr=subprocess.DEVNULL, **self._as
        )
        until(lambda: subprocess.run(ready, check=False).returncode == 0)

    def stop(self):
        """At once, as in a crash."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()
        self._folder.cleanup()


def pause_tree(process, seconds):
    """As on a suspended machine."""
    family = [process, *process.children(recursive=True)]
    for number, wait in ((signal.SIGSTOP, seconds), (signal.SIGCONT, 0)):
        for member in family:
            with suppress(psutil.NoSuchProcess):
                member.send_signal(number)
        time.sleep(wait)


def kill_tree(process):
    with suppress(psutil.Error):
        for each in [process, *process.children(recursive=True)]:
            with suppress(psutil.Error):
                each.send_signal(signal.SIGKILL)
        process.wait(10)


def pool_children(supervisor):
    return [child for worker in supervisor.children() for child in worker.children()]


class Dripper:
    """A server on loopback whose reply comes a byte at a time, and never ends."""

    def __init__(self):
        self.server = socket.create_server(("127.0.0.1", 0), backlog=100)
        self.host = f"127.0.0.1:{self.server.getsockname()[1]}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                connection, _ = self.server.accept()
                threading.Thread(target=self._drip, args=[connection], daemon=True).start()

    def _drip(self, connection):
        with connection, suppress(OSError):
            connection.sendall(b"HTTP/1.1 200 OK\r\nSlow: ")
            while True:
                connection.sendall(b"a")
                time.sleep(0.5)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.close()


class Receiver:
    """An HTTP server on loopback. `answer(path, headers, body)` gives (status, headers, body)."""

    def __init__(self, answer=lambda *_: (200, {}, b"")):
        self.answer = answer
        self.received = []
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                length = int(self.headers["content-length"] or 0)
                if len(body := self.rfile.read(length)) < length:
                    return
                request = (self.path, {k.lower(): v for k, v in self.headers.items()}, body)
                receiver.received.append(request)
                status, headers, reply = receiver.answer(*request)
                with suppress(OSError):
                    self.send_response(*status if isinstance(status, tuple) else [status])
                    for header in {**headers, "content-length": len(reply)}.items():
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(reply)

            do_GET = do_POST  # noqa: N815

            def log_message(self, *_):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

        self.server = Server(("127.0.0.1", 0), Handler)
        self.host = f"127.0.0.1:{self.server.server_port}"
        self.url = f"http://{self.host}"
        threading.Thread(target=self.server.serve_forever, args=(0.05,), daemon=True).start()

    def at(self, path):
        return [request for request in self.received if request[0] == path]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.server.shutdown()
        self.server.server_close()
