"""Taking an erased student's work out of Redis, and out of the file that Redis keeps."""

import time
from contextlib import suppress
from pathlib import Path

import redis

from tasks.course.orders import JOB_PREFIX
from tasks.errors import CannotRunError
from tasks.settings import load_settings
from tasks.store.status import Store
from tasks.workers.private import ADDRESS_FILE, REDIS_FOLDER, redis_for

# For the service to send whatever it had loaded just before the erasure.
_SETTLING_SECONDS = 1.5


def scrub_redis(data: Path) -> None:
    settings = load_settings()
    folder = data / REDIS_FOLDER
    time.sleep(_SETTLING_SECONDS)
    if settings.redis_url:
        try:
            _scrub(settings.redis_url)
        except redis.RedisError as error:
            raise CannotRunError(
                f"The record is erased, but Redis may still hold some of it ({error}). "
                "Its jobs expire within six hours, and BGREWRITEAOF then clears its file."
            ) from None
    if not folder.is_dir():
        return
    with suppress(OSError, redis.ConnectionError):
        return _scrub((folder / ADDRESS_FILE).read_text())
    # The service is not running, so its Redis is started for this alone.
    with redis_for(settings.model_copy(update={"redis_url": None}), [], data) as started:
        _scrub(started())


def _scrub(url: str) -> None:
    """Every course's jobs go. The service sends again those that it still needs."""
    jobs = Store(url).jobs
    for job in jobs.with_prefix(JOB_PREFIX):
        jobs.forget(job)
    jobs.rewrite_log()
