"""On a worker's PYTHONPATH, this starts its pool as macOS does."""

import sys

if "tasks.workers.main" in sys.orig_argv:
    import billiard

    billiard.set_start_method("spawn", force=True)
