"""The slow queue's worker never gets as far as starting."""

import signal
import sys

if "tasks.workers.main" in sys.orig_argv and "slow" in sys.orig_argv:
    signal.pause()
