"""The `grader` command."""

import io
import sys


def main() -> None:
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
