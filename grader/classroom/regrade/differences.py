"""What changed between two versions of a quiz, in words."""

from collections.abc import Iterator, Mapping

from grader.classroom.quizzes.quiz import Problem, Quiz, QuizQuestion
from grader.classroom.regrade.edits import with_id


def differences(old: Quiz, new: Quiz) -> list[str]:
    """Such as "Problem 2: the answer changed"."""
    said = _changed("The quiz", _of_quiz(old), _of_quiz(new))
    old_problems = {problem.id: problem for problem in old.problems}
    for number, problem in enumerate(new.problems, 1):
        title, own = f"Problem {number}" if problem.name else "The quiz", []
        if earlier := old_problems.get(problem.id):
            own = _changed(title, _of_problem(earlier), _of_problem(problem))
        said += own
        for question in problem.questions:
            name = new.title_of(question)
            if before := with_id(old, question.id):
                name += ", in its question" if own and name == title else ""
                said += _changed(name, _of_question(before), _of_question(question))
            else:
                said.append(f"{name} was added")
    removed = (each for each in old.questions if with_id(new, each.id) is None)
    said += [f"What was {old.title_of(each)} was removed" for each in removed]
    for was, now in zip(_kept(old, new), _kept(new, old), strict=True):
        if was != now:
            was_title, title = (quiz.title_of(_known(quiz, now)) for quiz in (old, new))
            said.append(f"The order changed: what was {was_title} is now {title}")
            break
    return said


def _known(quiz: Quiz, identity: str) -> QuizQuestion:
    return next(question for question in quiz.questions if question.id == identity)


def _kept(quiz: Quiz, other: Quiz) -> Iterator[str]:
    return (question.id for question in quiz.questions if with_id(other, question.id))


def _changed(title: str, before: Mapping[str, object], after: Mapping[str, object]) -> list[str]:
    *others, last = [f"the {name}" for name in after if before[name] != after[name]] or [""]
    listed = f"{', '.join(others)} and {last}" if others else last
    return [f"{title}: {listed} changed"] if listed else []


def _of_quiz(quiz: Quiz) -> dict[str, object]:
    return {
        "title": quiz.title,
        "introduction": quiz.text,
        "figures": quiz.figures,
        "pools": quiz.pools,
    }


def _of_problem(problem: Problem) -> dict[str, object]:
    variables = {
        problem.short(name): (each.value, each.choices, each.formula)
        for name, each in problem.variables.items()
    }
    return {
        "title": problem.title,
        "text": problem.text,
        "variables": (variables, list(problem.require)),
        "pool": problem.pool,
        "clues": list(problem.clues),
        "solution": problem.solution,
    }


def _of_question(question: QuizQuestion) -> dict[str, object]:
    rules = {
        name: value for name, value in question.params.items() if name not in ("cases", "choices")
    }
    return {
        "name": question.name.rpartition(".")[2],
        "text": (question.text, list(question.labels)),
        "choices": (question.params.get("choices"), question.shuffles),
        "answer": question.answer,
        "points": question.points,
        "cases": question.params.get("cases") or [],
        "marking": rules,
        "clues": list(question.clues),
        "solution": question.solution,
    }
