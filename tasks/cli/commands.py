"""The commands and their options. Each imports what it needs late, so that help is quick."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from tasks.cli import course_commands

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
app.add_typer(course_commands.lti, name="lti")
app.add_typer(course_commands.record)


class Layout(StrEnum):
    moodle = "moodle"
    canvas = "canvas"


class Counting(StrEnum):
    best = "best"
    first = "first"
    last = "last"


class QueueName(StrEnum):
    live = "live"
    bulk = "bulk"
    delivery = "delivery"


# A list, since Typer would let the last of several win in silence.
QuizFile = Annotated[list[Path] | None, Option("--question", "-q", help="A quiz or question file.")]
Host = Annotated[str, Option(help="The address to listen on.")]
Port = Annotated[int, Option(min=0, max=65535, help="The port to listen on.")]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]


def _one(files: list[Path] | None) -> Path | None:
    if files and files[1:]:
        raise typer.BadParameter("Give --question once. Several questions go in one quiz file.")
    return files[0] if files else None


def _show_version(asked: bool) -> None:
    if asked:
        from tasks.version import VERSION

        print(f"grader {VERSION}")
        raise typer.Exit


@app.callback()
def root(
    context: typer.Context,
    version: Annotated[
        bool, Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Mark arrays of mathematical expressions.

    \b
    Examples:
      grader eval request.json
      grader batch export.csv --question jacobian.toml -o results.jsonl
      grader check jacobian.toml
      grader try quiz.toml
      grader serve --port 8080
      grader lti invite https://moodle.example.edu
      grader worker
      grader status
      grader deliveries
      grader flower

    Exit codes: 0 if everything was marked, 1 if a submission was an error, 2 if the command could
    not run.
    """
    from grader.limits import deep_recursion
    from tasks.settings import ignore_celery_variables

    ignore_celery_variables()
    context.with_resource(deep_recursion)


@app.command("eval")
def evaluate(
    file: Annotated[str, Argument(help="A JSON request, or - for standard input.")] = "-",
    question: QuizFile = None,
    response: Annotated[
        str | None, Option(help="A response to try; for a quiz, JSON by question name.")
    ] = None,
    seed: Annotated[
        int | None, Option(help="Draw the quiz's variables with this seed. [default: 0]")
    ] = None,
    values: Annotated[list[str] | None, Option("--set", help="Fix a variable, as in a=3.")] = None,
) -> None:
    """Mark one request and print the reply.

    \b
    Examples:
      echo '{"response": ["b + c"], "answer": ["c + b"]}' | grader eval
      grader eval --question jacobian.toml --response '[[2xy, x^2], [-sin x, 1/2]]'
    """
    from tasks.cli.single import evaluate_one

    raise typer.Exit(evaluate_one(file, _one(question), response, seed, values or ()))


@app.command()
def batch(
    file: Annotated[
        Path, Argument(help="JSON Lines, JSON, CSV, TSV or xlsx; - for standard input.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The results file.")] = Path("-"),
    question: QuizFile = None,
    column: Annotated[
        list[str] | None, Option(help="A column of responses; repeat it in cell order.")
    ] = None,
    id_column: Annotated[str | None, Option(help="The column that identifies a row.")] = None,
    before: Annotated[
        Path | None,
        Option(help="Earlier results, the earlier quiz, or a sheet with the LMS's marks."),
    ] = None,
    never_lower: Annotated[bool, Option("--never-lower", help="Keep the higher mark.")] = False,
    report: Annotated[Path | None, Option(help="Write an HTML report.")] = None,
    gradebook: Annotated[Path | None, Option(help="Write marks for the LMS to import.")] = None,
    gradebook_format: Annotated[Layout | None, Option(help="[default: the source LMS]")] = None,
    attempt: Annotated[
        Counting | None,
        Option(help="Which attempt the gradebook takes. By default the quiz's `counts`, or best."),
    ] = None,
    out_of: Annotated[
        float | None, Option(min=0.001, help="What the LMS marks the quiz out of.")
    ] = None,
    grades: Annotated[
        Path | None, Option(help="Moodle's Grades report, for the other questions.")
    ] = None,
    review: Annotated[
        Path | None, Option(help="A CSV of doubtful responses and your decisions.")
    ] = None,
    suggest: Annotated[
        Path | None, Option(help="Write the quiz again here, with a case for each mistake found.")
    ] = None,
) -> None:
    """Mark a file of submissions. Run it again to carry on after an interruption.

    \b
    Examples:
      grader batch submissions.jsonl -o results.jsonl
      grader batch export.csv --question jacobian.toml -o results.jsonl \\
          --before old.toml --report report.html --gradebook marks.csv
    """
    from tasks.cli.regrade import Order, regrade

    order = Order(
        file=file,
        output=output,
        question=_one(question),
        columns=tuple(column or ()),
        id_column=id_column,
        before=before,
        never_lower=never_lower,
        report=report,
        gradebook=gradebook,
        gradebook_format=gradebook_format,
        attempt=attempt,
        out_of=out_of,
        grades=grades,
        review=review,
        suggest=suggest,
    )
    raise typer.Exit(regrade(order))


@app.command()
def check(
    questions: Annotated[list[Path], Argument(help="Quiz or question files, in TOML or JSON.")],
    strict: Annotated[bool, Option("--strict", help="Fail on warnings too.")] = False,
) -> None:
    """Find what is wrong with questions before students meet them.

    \b
    Example:
      grader check jacobian.toml eigenvector.toml
    """
    from tasks.cli.checking import check_files

    raise typer.Exit(check_files(questions, strict))


@app.command("import")
def import_questions(
    source: Annotated[Path, Argument(help="Moodle XML, a Lambda Feedback export, or a folder.")],
    output: Annotated[Path, Option("--output", "-o", help="The quiz file, or a folder of them.")],
) -> None:
    """Translate STACK's, Moodle's or Lambda Feedback's questions into quiz files.

    \b
    Example:
      grader import questions.xml -o week3.toml
    """
    from tasks.cli import importing

    raise typer.Exit(importing.import_questions(source, output))


@app.command("print")
def print_quiz(
    quiz: Path,
    output: Annotated[Path, Option("--output", "-o", help="The HTML file to write.")],
    seed: Annotated[int, Option(help="The first copy's seed. Each next copy's is one more.")] = 0,
    copies: Annotated[int, Option(min=1, max=1000, help="Each has its own numbers.")] = 1,
    solutions: Annotated[
        bool, Option("--solutions", help="Add each copy's answers and worked solutions.")
    ] = False,
) -> None:
    """Write a quiz as sheets to print.

    \b
    Example:
      grader print examples/calculus.toml -o week3.html --copies 30 --solutions
    """
    from tasks.cli import printing

    printing.print_quiz(quiz, output, seed, copies, solutions)


@app.command("try")
def try_quiz(
    quiz: Path,
    port: Port = 0,
    class_size: Annotated[
        int, Option("--class", min=0, max=2000, help="Add so many made-up students.")
    ] = 0,
) -> None:
    """Show a quiz's pages on this machine, with no LMS. Nothing is kept.

    The file is read again whenever it changes.

    \b
    Example:
      grader try examples/calculus.toml --class 30
    """
    from tasks.cli import trying

    trying.try_quiz(quiz, port, class_size)


@app.command()
def serve(
    host: Host = "127.0.0.1",
    port: Port = 8080,
    data_dir: Annotated[Path, Option(help="For its own Redis and SQLite.")] = course_commands.DATA,
) -> None:
    """Run the HTTP service.

    \b
    Example:
      grader serve --port 8080 --data-dir /var/lib/grader
    """
    from tasks.service.server import run_service

    run_service(host, port, data_dir)


@app.command()
def worker(
    queue: Annotated[
        list[QueueName] | None, Option(help="Take only this queue; repeatable.")
    ] = None,
    concurrency: Annotated[int | None, Option(min=1, help="[default: one for each core]")] = None,
) -> None:
    """Take work from the Redis at GRADER_REDIS_URL.

    \b
    Example:
      GRADER_REDIS_URL=redis://localhost:6379/0 grader worker
    """
    from tasks.cli.operating import run_workers

    run_workers([name.value for name in queue or QueueName], concurrency)


@app.command()
def status(
    as_json: AsJson = False,
    healthy: Annotated[
        bool, Option("--healthy", help="Exit with 1 unless this machine has a worker listening.")
    ] = False,
) -> None:
    """Show workers, queues and failed deliveries.

    \b
    Example:
      GRADER_REDIS_URL=redis://localhost:6379/0 grader status
    """
    from tasks.cli.operating import show_status

    raise typer.Exit(show_status(as_json, healthy))


@app.command()
def deliveries(
    replay: Annotated[list[str] | None, Option(help="A job to deliver again, or `all`.")] = None,
) -> None:
    """List webhooks and scores that failed, or replay them.

    \b
    Example:
      GRADER_REDIS_URL=redis://localhost:6379/0 grader deliveries --replay all
    """
    from tasks.cli.operating import failed_deliveries

    failed_deliveries(replay or [])


@app.command()
def flower(host: Host = "127.0.0.1", port: Port = 5555) -> None:
    """Watch the tasks in a browser. Beyond loopback it needs GRADER_FLOWER_LOGIN.

    \b
    Example:
      GRADER_REDIS_URL=redis://localhost:6379/0 grader flower --port 5555
    """
    from tasks.cli.operating import run_flower

    run_flower(host, port)
