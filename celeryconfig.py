"""Celery's settings, each with its reason. What an operator can change is in tasks/settings.py."""

from kombu import Queue

from tasks.settings import celery_url, load_settings
from tasks.store.queues import CELERY_PREFIX, LIVE, QUEUES

_settings = load_settings()

broker_url = celery_url(_settings.redis_url or "redis://localhost:6379/0")
# The backend only counts a chord's members. Results are in the job store, where Flower cannot look.
result_backend = broker_url
task_ignore_result = True
result_backend_transport_options = {"global_keyprefix": CELERY_PREFIX}

# Never pickle: whoever could write to Redis could run code.
task_serializer = result_serializer = "json"
accept_content = ["json"]

task_queues = [Queue(name, routing_key=name) for name in QUEUES]
task_default_queue = LIVE

# A message is acknowledged once its work is stored, and comes back if its process dies.
task_acks_late = True
task_reject_on_worker_lost = True
# A process holds no message that it is not working on, so none waits behind a slow one.
worker_prefetch_multiplier = 1

# The last resort, for a frozen process: each comparison has its own, shorter limits.
task_time_limit = _settings.task_seconds
worker_max_memory_per_child = _settings.recycle_megabytes * 1024
# A child that exits has written all that it will, so there is no need to wait for more.
worker_lost_wait = 1.0

broker_transport_options = {
    # On a database shared with another Celery app, we would otherwise restore its messages too.
    "global_keyprefix": CELERY_PREFIX,
    # A worker that takes several queues serves them in the order above.
    "queue_order_strategy": "priority",
    # Longer than a message can be held, or a running task would be delivered again.
    "visibility_timeout": 2 * task_time_limit + 5,
    # By default, a dead worker's messages stay unacknowledged for minutes longer than that.
    "unacked_restore_interval": 5,
    "unacked_restore_throttle": 1,
    "unacked_mutex_expire": 10,
    # One list for each queue, so that its length and its oldest message are what they seem.
    "priority_steps": [0],
}

# Ride out a restart of Redis. What is lost all the same is driven again by the sweeper.
broker_connection_retry_on_startup = True
broker_connection_max_retries = None
broker_channel_error_retry = True
result_backend_always_retry = True
result_backend_max_retries = 8
result_backend_max_sleep_between_retries_ms = 1000
task_publish_retry_policy = {"max_retries": 8, "interval_step": 0.2, "interval_max": 1}
# Tasks are safe to repeat, so one that outlives a connection may as well finish.
worker_cancel_long_running_tasks_on_connection_loss = False
worker_enable_prefetch_count_reduction = False

# A chord whose keys expire while it is queued hangs until it is driven again.
result_expires = result_chord_expires = 24 * 3600

# Events cost a sixth more CPU. Flower turns them on when it starts.
worker_send_task_events = False
worker_redirect_stdouts = False
