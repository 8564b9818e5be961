"""Starting a process as a copy of this one, which saves it most of a second of imports."""

import os
import signal
import subprocess
import sys
import time
import traceback
from collections.abc import Callable, Mapping, Sequence


class Forked:
    """As much of `subprocess.Popen` as the supervisor and the private Redis use."""

    def __init__(
        self, run: Callable[[], None], environment: Mapping[str, str], streams: Sequence[int | None]
    ) -> None:
        """`streams` become its standard input, output and error. None is the null device."""
        self.returncode: int | None = None
        sys.stdout.flush()
        sys.stderr.flush()
        self.pid = os.fork()
        if self.pid == 0:
            _become(run, environment, streams)

    def poll(self) -> int | None:
        return self._reap(os.WNOHANG)

    def wait(self, timeout: float | None = None) -> int | None:
        deadline = time.monotonic() + (timeout or 0)
        while self._reap(0 if timeout is None else os.WNOHANG) is None:
            if time.monotonic() >= deadline:
                raise subprocess.TimeoutExpired("a forked process", timeout or 0)
            time.sleep(0.01)
        return self.returncode

    def terminate(self) -> None:
        if self.poll() is None:
            os.kill(self.pid, signal.SIGTERM)

    def _reap(self, flags: int) -> int | None:
        if self.returncode is None:
            pid, status = os.waitpid(self.pid, flags)
            self.returncode = os.waitstatus_to_exitcode(status) if pid else None
        return self.returncode


def _become(
    run: Callable[[], None], environment: Mapping[str, str], streams: Sequence[int | None]
) -> None:
    code = 1
    try:
        null = os.open(os.devnull, os.O_RDWR)
        for number, stream in enumerate(streams):
            os.dup2(null if stream is None else stream, number)
        # Among them is the far end of its own standard input, which must be able to close.
        for name in os.listdir("/proc/self/fd"):
            if int(name) not in (0, 1, 2, null):
                os.dup2(null, int(name))
        os.environ.update(environment)
        run()
        code = 0
    except SystemExit as ending:
        code = int(ending.code or 0)
    except BaseException:
        traceback.print_exc()
    finally:
        # The parent's clean-ups, further up this stack, are not ours to run.
        os._exit(code)
