"""On a test worker's PYTHONPATH, this makes certain responses misbehave."""

import os
import signal
import sys
import time

if "tasks.workers.main" in sys.orig_argv:
    from grader.cells import route
    from grader.marking import rounds

    mark = route._mark
    FAULTS = {
        "crash": lambda: os.kill(os.getpid(), signal.SIGKILL),
        "sleep": lambda: time.sleep(1000),
        "spin": lambda: sum(range(10**15)),  # In C, where no handler runs.
        "hog": lambda: bytearray(2 * 2**30),
        "bug": lambda: 1 / 0,
    }

    def poisoned(response, answer):
        text = response.text
        FAULTS.get(text, lambda: None)()
        if not text.startswith("hold "):
            return mark(response, answer)
        # "hold PATH" says which process has it, and then waits for that file to be deleted.
        if not os.path.exists(f"{text[5:]}.done"):
            with open(text[5:], "w") as file:
                file.write(str(os.getpid()))
            while os.path.exists(text[5:]):
                time.sleep(0.02)
        return mark(answer.reading, answer)

    route._mark = poisoned
    plan_request = rounds.plan_request

    def poisoned_plan(request, compiler):
        if request.get("response") == "crash when planned":
            FAULTS["crash"]()
        return plan_request(request, compiler)

    rounds.plan_request = poisoned_plan
