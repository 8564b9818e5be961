"""Log lines that carry the job's id, and never a key or a student's work."""

import json
import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime

current_job: ContextVar[str | None] = ContextVar("current_job", default=None)


class _Formatter(logging.Formatter):
    def __init__(self, as_json: bool) -> None:
        super().__init__()
        self.as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "job": getattr(record, "job", None) or current_job.get(),
            "message": record.getMessage(),
        }
        if record.exc_info and record.exc_info[0]:
            # An exception's own text may quote what a student typed.
            where = "".join(traceback.format_tb(record.exc_info[2]))
            line["exception"] = f"{where}{record.exc_info[0].__name__}"
        if self.as_json:
            return json.dumps(line)

        if line["job"]:
            line["job"] = f"job={line['job']}"
        return " ".join(filter(None, line.values()))


def configure(log_format: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter(log_format == "json"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("tasks").setLevel(logging.INFO)
