"""Shimmy's protocol, which Lambda Feedback's clients speak."""

from pathlib import Path
from typing import Annotated

from fastapi import APIRouter, Header, Request, Response

from grader.syntax.jsonio import Json
from tasks.service.api import schemas
from tasks.service.backend import backend_of
from tasks.service.wire import RefusalError, read_json, reply, validated
from tasks.store.jobs import PREVIEW

router = APIRouter(tags=["Shimmy"])
open_router = APIRouter(tags=["Shimmy"])

_PAGES = {"docs": "marking.md", "docs-dev": "marking.md", "docs-user": "syntax.md"}
_CHECKS = {
    "accepts a right response": (["a", "(b + 1)**2"], True),
    "rejects a wrong response": (["a", "b**2 + 1"], False),
}


@router.post(
    "/",
    response_model=schemas.ShimmyReply,
    responses={200: {"content": {"text/markdown": {}}}}
    | schemas.refusals(400, 401, 413, 422, 429, 503),
    openapi_extra=schemas.body_of(schemas.ShimmyRequest),
)
async def run_command(
    request: Request,
    command: Annotated[
        str, Header(description="eval, grade, preview, healthcheck or docs")
    ] = "eval",
) -> Response:
    """Mark or preview one response while the caller waits."""
    backend = backend_of(request)
    command = command.strip().lower() or "eval"
    if command in _PAGES:
        return Response(_page(_PAGES[command]), media_type="text/markdown")
    if command == "healthcheck":
        return reply({"command": command, "result": await _healthcheck(request)})
    if command not in ("eval", "grade", "preview"):
        known = "eval, grade, preview, healthcheck or docs"
        raise RefusalError(400, "invalid_command", f"invalid command: it must be {known}.")

    body = await read_json(request, backend.limits)
    if command == "preview":
        validated(schemas.PreviewRequest, body)
        return reply({"command": command, "result": await backend.result(request, body, PREVIEW)})
    validated(schemas.EvalRequest, body)
    return reply({"command": "eval", "result": await backend.result(request, body)})


@open_router.get("/health")
async def health() -> dict[str, str]:
    """Whether this process is alive. `/evaluate/health` also looks at Redis and the workers."""
    return {"status": "ok"}


def _page(name: str) -> str:
    # A wheel has the pages beside this file; a checkout has them at its root.
    here = Path(__file__).parent
    folder = here / "docs" if (here / "docs").is_dir() else here.parents[2] / "docs"
    return (folder / name).read_text(encoding="utf-8")


async def _healthcheck(request: Request) -> Json:
    backend = backend_of(request)
    successes = []
    failures = []
    errors = []
    for name, (response, expected) in _CHECKS.items():
        submission = {"response": response, "answer": ["a", "b**2 + 2*b + 1"]}
        try:
            result = await backend.result(request, submission)
        except RefusalError as refusal:
            errors.append({"name": name, "message": refusal.error["message"]})
            continue

        if result["is_correct"] is expected:
            successes.append({"name": name})
        else:
            failures.append({"name": name})

    return {
        "tests_passed": len(successes) == len(_CHECKS),
        "successes": successes,
        "failures": failures,
        "errors": errors,
    }
