"""The `grader` command."""

import gc
import io
import sys


def main() -> None:
    # Importing and marking make many small objects and few cycles.
    gc.set_threshold(100_000, 20, 100)
    from tasks.cli.commands import app

    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="grader")
    except Exception as error:
        from tasks.cli.output import explain

        if not explain(error):
            raise
        sys.exit(2)
    finally:
        gc.freeze()  # Or Python spends a tenth of a second on garbage as it exits.
