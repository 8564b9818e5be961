"""Owns a private Redis and its workers, and removes them when its standard input closes.

That happens however the command that started it ends, even by `kill -9`.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
import time
from pathlib import Path

from tasks import logs
from tasks.workers.supervisor import Child, Supervisor, python_command, worker


def redis_program() -> str | None:
    """A server that is recent enough for Celery's commands and ours."""
    for program in filter(None, map(shutil.which, ("redis-server", "valkey-server"))):
        said = subprocess.run([program, "--version"], capture_output=True, check=False).stdout
        if not re.search(rb" v=[0-6]\.", said):
            return program
    return None


def _redis(program: str | None, socket: str, data: str | None) -> Child:
    if program is None:
        return Child("fakeredis", python_command("tasks.workers.fake_redis", socket))
    options = {"port": "0", "unixsocket": socket, "unixsocketperm": "700", "save": ""}
    options |= {"dir": data or str(Path(socket).parent), "appendonly": "yes" if data else "no"}
    options |= {"maxmemory-policy": "noeviction", "logfile": "redis.log"}
    flags = [part for name, value in options.items() for part in (f"--{name}", value)]
    return Child("Redis", [program, *flags])


def main(orders: str, forked: bool = False) -> None:
    order = json.loads(orders)
    os.umask(0o077)  # Redis's files hold students' work.
    logs.configure(order["log_format"])
    server = _redis(order["program"], order["socket"], order["data"])
    workers = [worker(queue, order["processes"], forked) for queue in order["queues"]]
    supervisor = Supervisor(
        [server, *workers],
        f"unix://{order['socket']}",
        order["stall_seconds"],
        order["task_seconds"],
    )

    def await_the_end() -> None:
        os.read(0, 1)
        supervisor.stopping.set()

    try:
        Path(order["socket"]).unlink(missing_ok=True)
        supervisor.start(server)
        # A worker that finds no Redis waits two seconds before it looks again.
        for _ in range(2500):
            if os.path.exists(order["socket"]):
                break
            time.sleep(0.002)
        threading.Thread(target=await_the_end, daemon=True).start()
        supervisor.run(grace_seconds=order["grace_seconds"])
    finally:
        shutil.rmtree(order["scratch"], ignore_errors=True)


if __name__ == "__main__":
    main(sys.argv[1])
