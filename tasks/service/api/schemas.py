"""The bodies that the service takes and gives, for validation and for its OpenAPI document."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, WithJsonSchema

from grader.question.params import PARAMETERS
from grader.syntax.jsonio import Json


def _not_null(value: Any) -> Any:
    if value is None:
        raise ValueError("must not be null")
    return value


Cells = Annotated[
    Any,
    AfterValidator(_not_null),
    Field(
        description="A cell, or an array of cells nested in any way.",
        examples=[["a", "b + c"]],
        json_schema_extra={"not": {"type": "null"}},
    ),
]


# They are described here, and validated by the grader, which names the cause.
_DESCRIBED = {
    name: {"description": f"{each.help} ({each.type.label})."}
    for each in PARAMETERS.values()
    for name in each.names
}
Params = Annotated[Json, WithJsonSchema({"type": "object", "properties": _DESCRIBED})]


class _Closed(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow", strict=True)


class PreviewRequest(_Closed):
    response: Cells
    params: Params | None = None


class EvalRequest(PreviewRequest):
    answer: Cells


class ShimmyRequest(_Closed):
    """`eval` and `grade` need `response` and `answer`; `preview` takes no `answer`."""

    response: Cells = ""
    answer: Cells = ""
    params: Params | None = None


class LtiTarget(_Closed):
    platform: str = Field(description="The name of a registered platform.")
    line_item: str = Field(description="The `lineitem` URL from the launch.")
    user_id: str = Field(min_length=1, max_length=255, description="The `sub` from the launch.")
    score_maximum: float = Field(default=1, gt=0, le=1e9)


class JobRequest(EvalRequest):
    callback_url: str | None = None
    lti: LtiTarget | None = None


class MuedSubmission(_Open):
    type: Literal["TEXT", "CODE", "MODEL", "MATH", "OTHER"]
    content: Json
    format: str | None = None


class MuedTask(_Open):
    reference: Json | None = Field(default=None, alias="referenceSolution")


class LambdaFeedback(_Open):
    params: Params | None = Field(default=None, alias="gradeParams")
    cases: list[Any] | None = None
    symbols: Json | list[Json] | None = None


class VendorExtensions(_Open):
    lambda_feedback: LambdaFeedback | None = Field(default=None, alias="x-lf")


class MuedConfiguration(_Open):
    params: Params | None = None
    extensions: VendorExtensions | None = Field(default=None, alias="vendorExtensions")


class MuedPreview(_Open):
    enabled: bool


class MuedRequest(_Open):
    submission: MuedSubmission
    task: MuedTask | None = None
    configuration: MuedConfiguration | None = None
    preview: MuedPreview | None = Field(default=None, alias="preSubmissionFeedback")


class Error(_Open):
    message: str
    code: str
    path: list[int] | None = None


class ErrorReply(BaseModel):
    error: Error


class MuedError(_Open):
    title: str
    message: str
    code: str


class Result(_Open):
    is_correct: bool
    detailed_feedback: Any
    feedback: str | None = None
    matched_case: int | None = None
    score: float | None = None
    needs_review: bool | None = None


class ShimmyReply(BaseModel):
    command: Literal["eval", "preview", "healthcheck"]
    result: Json


class Accepted(BaseModel):
    id: str
    status: Literal["queued", "running", "done", "failed"]


class Delivery(_Open):
    status: Literal["pending", "delivered", "skipped", "failed"]
    attempts: int
    detail: str | None = None


class JobReply(Accepted):
    result: Result | None = None
    error: Error | None = None
    deliveries: dict[str, Delivery] | None = None


class FailedDelivery(Delivery):
    job: str
    channel: Literal["webhook", "lti"]


class BatchReply(BaseModel):
    id: str
    status: Literal["running", "done", "cancelled"]
    total: int
    marked: int = Field(description="Submissions finished so far, errors included.")
    errors: int


_REFUSALS = {
    400: "The body is not JSON, or the request is malformed.",
    401: "The API key is missing or wrong.",
    403: "The API key is missing or wrong.",
    404: "It never existed, or has expired.",
    406: "The API version is not supported.",
    409: "The Idempotency-Key was used with another body.",
    413: "The body is too large.",
    422: "The request cannot be used; the message says why.",
    429: "The queue is full. See Retry-After.",
    503: "Redis or the workers are away. See Retry-After.",
}


def refusals(*statuses: int, model: type[BaseModel] = ErrorReply) -> dict[int | str, Json]:
    return {status: {"model": model, "description": _REFUSALS[status]} for status in statuses}


def body_of(model: type[BaseModel]) -> Json:
    """Documents a body that the route reads itself, to keep its digits and to bound its size."""
    schema = model.model_json_schema()
    definitions = schema.pop("$defs", {})

    def inlined(part: Any) -> Any:
        if isinstance(part, dict) and "$ref" in part:
            return inlined(definitions[part["$ref"].rpartition("/")[2]])
        if isinstance(part, dict):
            return {key: inlined(value) for key, value in part.items()}
        return [inlined(value) for value in part] if isinstance(part, list) else part

    content = {"application/json": {"schema": inlined(schema)}}
    return {"requestBody": {"required": True, "content": content}}
