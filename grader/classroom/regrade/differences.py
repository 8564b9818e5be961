"""What changed between two versions of a quiz, in words."""

from collections.abc import Mapping

from grader.classroom.quizzes.quiz import Problem, Quiz, QuizQuestion
from grader.classroom.regrade.edits import with_id


def differences(old: Quiz, new: Quiz) -> list[str]:
    """Such as "Problem 2: the answer changed"."""
    said = _changed("The quiz", _of_quiz(old), _of_quiz(new))
    old_problems = {problem.id: problem for problem in old.problems}
    for number, problem in enumerate(new.problems, 1):
        title = f"Problem {number}" if problem.name else "The quiz"
        own = []
        if earlier := old_problems.get(problem.id):
            own = _changed(title, _of_problem(earlier), _of_problem(problem))
        said += own

        for question in problem.questions:
            name = new.title_of(question)
            if before := with_id(old, question.id):
                if own and name == title:
                    name += ", in its question"
                said += _changed(name, _of_question(before), _of_question(question))
            else:
                said.append(f"{name} was added")

    removed = (each for each in old.questions if with_id(new, each.id) is None)
    said += [f"What was {old.title_of(each)} was removed" for each in removed]
    return said + _reordered(old, new)


def _reordered(old: Quiz, new: Quiz) -> list[str]:
    """Only the first question that has moved is named."""
    old_order = {each.id: each for each in old.questions if with_id(new, each.id)}
    new_order = [each for each in new.questions if each.id in old_order]
    for was_here, question in zip(old_order, new_order, strict=True):
        if was_here != question.id:
            old_title = old.title_of(old_order[question.id])
            return [f"The order changed: what was {old_title} is now {new.title_of(question)}"]
    return []


def _changed(title: str, before: Mapping[str, object], after: Mapping[str, object]) -> list[str]:
    names = [f"the {name}" for name in after if before[name] != after[name]]
    if not names:
        return []

    *others, last = names
    listed = f"{', '.join(others)} and {last}" if others else last
    return [f"{title}: {listed} changed"]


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
