"""On a test worker's PYTHONPATH, this makes certain responses misbehave."""

import os
import signal
import sys
import time

if "tasks.workers.main" in sys.orig_argv:
    from grader.cells import route as cells

    mark_cell = cells.mark_cell
    FAULTS = {
        "crash": lambda: os.kill(os.getpid(), signal.SIGKILL),
        "sleep": lambda: time.sleep(1000),
        "spin": lambda: sum(range(10**15)),  # In C, where no handler runs.
        "hog": lambda: bytearray(2 * 2**30),
        "bug": lambda: 1 / 0,
    }

    def poisoned(response, *rest):
        FAULTS.get(response, lambda: None)()
        # "hold PATH" says which process has it, and then waits for that file to be deleted.
        if response.startswith("hold ") and not os.path.exists(f"{response[5:]}.done"):
            with open(response[5:], "w") as file:
                file.write(str(os.getpid()))
            while os.path.exists(response[5:]):
                time.sleep(0.02)
        return mark_cell("x" if response.startswith("hold ") else response, *rest)

    cells.mark_cell = poisoned
