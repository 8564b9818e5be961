"""The Celery application."""

from celery import Celery

import celeryconfig
from tasks.settings import celery_url

EVALUATE = "grader.evaluate"
PREVIEW = "grader.preview"
SEARCH = "grader.find_mistakes"
DELIVER = "grader.deliver"

# No fix-ups: they would load the Django project of whoever runs the command.
app = Celery("grader", fixups=[])
# Not by name, since Celery would prefer a celeryconfig.py in the current folder. Nor as a module,
# which cannot be sent to a process that is spawned.
_CONFIG = {name: value for name, value in vars(celeryconfig).items() if name[0].islower()}
app.config_from_object(_CONFIG)


def producer(redis_url: str) -> Celery:
    """An application that only sends tasks, to a Redis that may be known only at run time."""
    sender = Celery("grader", fixups=[], set_as_current=False)
    sender.config_from_object(dict(_CONFIG))
    # A job that is stored will be marked whether or not its message is sent, so never wait to send.
    sender.conf.update(broker_url=celery_url(redis_url), result_backend=None)
    sender.conf.task_publish_retry_policy = {"max_retries": 1, "interval_start": 0}
    options = {"max_retries": 0, "socket_timeout": 5, "socket_connect_timeout": 3}
    sender.conf.broker_transport_options = celeryconfig.broker_transport_options | options
    return sender
