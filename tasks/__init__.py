"""How marking gets run. The public interface is the `grader` command and the HTTP service."""

from typing import Any


def __getattr__(name: str) -> Any:
    # For `celery -A tasks`, without slowing down every other import.
    if name != "celery":
        raise AttributeError(name)
    from tasks.settings import ignore_celery_variables

    ignore_celery_variables()
    from tasks.workers.main import app

    return app
