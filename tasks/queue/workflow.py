"""The two chords.

    evaluate -> compare_cells × n -> assemble -> evaluate_case × m -> merge

Each task loads, calls the grader and stores. Messages carry only ids, and every task is safe to
repeat: the first value stored is the one that counts.
"""

from celery import Task

from grader.marking import rounds
from tasks.queue.app import EVALUATE, PREVIEW, SEARCH, app
from tasks.queue.packs import work_through
from tasks.queue.steps import CASES, CELLS, PLANS, JobTask, Step
from tasks.queue.watchdog import Watchdog

# Of CPU. A step stops itself well before this, unless one calculation never ends.
_SEARCH_STEP_SECONDS = 6


@app.task(name=EVALUATE, base=JobTask, bind=True)
def evaluate(self: Task, job: str, sent: float) -> None:
    step = Step(self, job, "evaluate")
    plans, count = rounds.plan_lines(step.lines(), step.compiler)
    step.fan_out(compare_cells, CELLS, count, assemble, {PLANS: plans})


@app.task(name="grader.compare_cells", base=JobTask, bind=True)
def compare_cells(self: Task, job: str, sent: float, pack: str, start: int = 0) -> None:
    work_through(self, job, pack, start)


@app.task(name="grader.assemble", base=JobTask, bind=True)
def assemble(self: Task, job: str, sent: float) -> None:
    step = Step(self, job, "assemble", PLANS)
    plans = step.plans()
    results = plans.assembled(step.outcomes(CELLS, len(plans.first_steps)))
    if second := plans.second_steps(results):
        step.fan_out(evaluate_case, CASES, len(second), merge, {CASES: rounds.dump_steps(second)})
    else:
        step.finish(plans.replies(results, write=step.write))


@app.task(name="grader.evaluate_case", base=JobTask, bind=True)
def evaluate_case(self: Task, job: str, sent: float, pack: str, start: int = 0) -> None:
    work_through(self, job, pack, start)


@app.task(name="grader.merge", base=JobTask, bind=True)
def merge(self: Task, job: str, sent: float) -> None:
    step = Step(self, job, "merge", PLANS, CASES)
    plans = step.plans()
    second = rounds.load_steps(step.stored(CASES))
    results = plans.assembled(step.outcomes(CELLS, len(plans.first_steps)))
    step.finish(plans.replies(results, second, step.outcomes(CASES, len(second)), step.write))


@app.task(name=PREVIEW, base=JobTask, bind=True)
def preview(self: Task, job: str, sent: float) -> None:
    step = Step(self, job, "preview")
    step.finish([rounds.preview_line(step.payload(), step.compiler.limits)])


@app.task(name=SEARCH, base=JobTask, bind=True)
def find_mistakes(self: Task, job: str, sent: float, number: int = 0) -> None:
    """One short step. The next goes to the back of the queue, behind any marking."""
    from grader.classroom.mistakes import search

    name = f"search {number}"
    step = Step(self, job, name, name)
    stored = step.fetched[name]
    before = search.Search.of(stored) if stored else search.Search()

    arguments = (step.payload(), before, step.compiler.limits)
    watchdog = Watchdog(_SEARCH_STEP_SECONDS)
    with watchdog.watching():
        watchdog.start_comparison(0, _SEARCH_STEP_SECONDS)
        after = watchdog.run(search.skipped(before), search.advanced, *arguments)

    if after.is_done:
        step.finish([rounds.Reply(after.as_bytes(), "")])
        return
    ticket = step.save({f"search {number + 1}": after.as_bytes()})
    self.replace(self.si(*ticket, number + 1).set(queue=step.input.queue, ignore_result=True))
