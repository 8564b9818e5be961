"""Prometheus metrics. They come from Redis, so every copy of the service gives the same."""

from collections.abc import Iterator
from itertools import accumulate

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily
from prometheus_client.metrics_core import Metric

from tasks.service.api import schemas
from tasks.service.backend import backend_of
from tasks.store.jobs import LATENCY_BUCKETS, OUTCOMES
from tasks.store.queues import MARKING_QUEUES, QUEUES
from tasks.store.status import Store

router = APIRouter(tags=["Operations"])

_QUEUE_GAUGES = {
    "messages": "Messages waiting",
    "jobs": "Unfinished jobs",
    "oldest_job_seconds": "Age of the oldest waiting job",
}


class _Collector:
    def __init__(self, store: Store) -> None:
        self.state = store.status()
        self.counts = store.counts()

    def collect(self) -> Iterator[Metric]:
        workers = GaugeMetricFamily("grader_workers", "Workers listening", labels=["queue"])
        for queue in QUEUES:
            workers.add_metric([queue], sum(queue in w.queues for w in self.state.workers))
        yield workers

        for key, words in _QUEUE_GAUGES.items():
            gauge = GaugeMetricFamily(f"grader_queue_{key}", words, labels=["queue"])
            for queue, figures in self.state.queues.items():
                gauge.add_metric([queue], getattr(figures, key))
            yield gauge

        failed = self.state.failed_deliveries
        yield GaugeMetricFamily("grader_failed_deliveries", "Deliveries given up on", failed)

        marked = CounterMetricFamily("grader_submissions", "Submissions marked", labels=["outcome"])
        for outcome in OUTCOMES:
            marked.add_metric([outcome], self.counts.get(f"outcome {outcome}", 0))
        yield marked

        latency = HistogramMetricFamily(
            "grader_job_seconds", "From accepted to done", labels=["queue"]
        )
        bounds = [*LATENCY_BUCKETS, "+Inf"]
        for queue in MARKING_QUEUES:
            totals = accumulate(self.counts.get(f"latency {queue} {bound}", 0) for bound in bounds)
            seconds = self.counts.get(f"milliseconds {queue}", 0) / 1000
            latency.add_metric([queue], list(zip(bounds, totals, strict=True)), seconds)
        yield latency


@router.get("/metrics", response_class=PlainTextResponse, responses=schemas.refusals(401, 503))
def metrics(request: Request) -> Response:
    """Workers, queues, latency and outcomes, for Prometheus."""
    return Response(
        generate_latest(_Collector(backend_of(request).store)), media_type=CONTENT_TYPE_LATEST
    )
