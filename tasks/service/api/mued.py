"""The µEd protocol, version 0.1.0."""

import asyncio
from typing import Annotated, Any, cast

from fastapi import APIRouter, Header, Request, Response
from fastapi.concurrency import run_in_threadpool

from grader.classroom.quizzes.marks import Mark
from grader.marking.json_types import ResultJson
from grader.syntax.jsonio import Json
from grader.syntax.printing import latex_matrix
from tasks.service.api import schemas
from tasks.service.backend import backend_of
from tasks.service.wire import MUED_VERSION, RefusalError, mued_headers, read_json, reply, validated
from tasks.store.jobs import PREVIEW, new_id
from tasks.version import VERSION

router = APIRouter(tags=["µEd"])
open_router = APIRouter(tags=["µEd"])

_CONTENT_KEYS = {"MATH": "expression", "TEXT": "text", "CODE": "code", "MODEL": "model"}
_PLAIN_FORMATS = ("", "plain", "text", "sympy", "json", "matrix", "array")
_CAPABILITIES = {
    "supportsEvaluate": True,
    "supportsPreSubmissionFeedback": True,
    "supportsFormativeFeedback": True,
    "supportsSummativeFeedback": True,
    "supportsDataPolicy": "NOT_SUPPORTED",
    "supportedAPIVersions": [MUED_VERSION],
}
Version = Annotated[str, Header(alias="X-Api-Version")]


@router.post(
    "/evaluate",
    response_model=list[Json],
    responses=schemas.refusals(400, 403, 406, 413, 429, 503, model=schemas.MuedError),
    openapi_extra=schemas.body_of(schemas.MuedRequest),
)
async def evaluate(request: Request, version: Version = MUED_VERSION) -> Response:
    """Mark or preview one submission. The reply has one item of feedback."""
    _check(version)
    backend = backend_of(request)
    body = validated(schemas.MuedRequest, await read_json(request, backend.limits))
    kind = body.submission.type
    submission = {
        "response": _content(body.submission.content, kind, "submission.content"),
        "params": _params(body),
    }

    if body.preview and body.preview.enabled:
        result = await backend.result(request, submission, PREVIEW)
        item = {"preSubmissionFeedback": result["preview"]}
    else:
        reference = body.task.reference if body.task else None
        submission["answer"] = _content(reference or {}, kind, "task.referenceSolution")
        shown = asyncio.create_task(_previewed(request, submission))
        try:
            item = _feedback(cast(ResultJson, await backend.result(request, submission)))
        finally:
            latex = await shown
        item["responseLatex"] = item["responseLatex"] or latex
    return reply([item], headers=mued_headers(request))


@open_router.get(
    "/evaluate/health",
    response_model=Json,
    responses=schemas.refusals(406, 503, model=schemas.MuedError),
)
async def evaluate_health(request: Request, version: Version = MUED_VERSION) -> Response:
    """Whether marking is possible now."""
    _check(version)
    if not await run_in_threadpool(backend_of(request).has_workers):
        raise RefusalError(503, "unavailable", "No worker is listening.")
    body = {"status": "OK", "version": VERSION, "capabilities": _CAPABILITIES}
    return reply(body, headers=mued_headers(request))


def _check(version: str) -> None:
    if version not in ("", MUED_VERSION):
        details = {"requestedVersion": version[:100], "supportedVersions": [MUED_VERSION]}
        raise RefusalError(
            406, "unsupported_version", f"Only {MUED_VERSION} is supported.", **details
        )


def _params(body: schemas.MuedRequest) -> Json:
    configuration = body.configuration or schemas.MuedConfiguration()
    params = dict(configuration.params or {})
    vendor = configuration.extensions.lambda_feedback if configuration.extensions else None
    if vendor:
        params |= vendor.params or {}
        if vendor.cases:
            params["cases"] = vendor.cases
        if vendor.symbols and isinstance(vendor.symbols, dict):
            params["symbols"] = vendor.symbols
        elif vendor.symbols and isinstance(vendor.symbols, list):
            params["symbols"] = {}
            for symbol in vendor.symbols:
                latex = symbol.get("latex") or symbol.get("symbol")
                params["symbols"][str(symbol.get("code") or "")] = {**symbol, "latex": latex}

    written = (body.submission.format or "").strip().lower()
    if written in ("latex", "tex"):
        return params | {"is_latex": True}
    if written not in _PLAIN_FORMATS:
        message = f"`submission.format` must be latex, or one of {', '.join(_PLAIN_FORMATS[1:])}."
        raise RefusalError(400, "unsupported_format", message)
    return params


async def _previewed(request: Request, submission: Json) -> str | None:
    """The response as one piece of LaTeX, or None if it is unreadable."""
    try:
        result = await backend_of(request).result(request, submission, PREVIEW)
    except RefusalError:
        return None
    return _as_latex(result["preview"])


def _as_latex(shown: Any) -> str:
    return latex_matrix(shown, _as_latex) if isinstance(shown, list) else str(shown["latex"])


def _content(content: Json, kind: str, name: str) -> Any:
    keys = dict.fromkeys([_CONTENT_KEYS.get(kind, "value"), "value"])
    for key in [*keys, *_CONTENT_KEYS.values()]:
        if content.get(key) is not None:
            return content[key]
    raise RefusalError(400, "invalid_request", f"`{name}` has no `{'` or `'.join(keys)}`.")


def _feedback(result: ResultJson) -> Json:
    cell = result["detailed_feedback"] if isinstance(result["detailed_feedback"], dict) else {}
    return {
        "feedbackId": new_id(),
        "message": result.get("feedback", ""),
        # Null when undecided, which must not be taken for zero.
        "awardedPoints": Mark.of({"result": result}).share,
        "matchedCase": result.get("matched_case"),
        "responseLatex": cell.get("response_latex"),
        "responseSimplified": cell.get("response_simplified"),
        **{key: value for key, value in result.items() if key not in ("feedback", "matched_case")},
    }
