"""Problems that are alternatives: each student gets only some of a pool."""

from collections.abc import Collection

from grader.classroom.quizzes.draws import stable_hash
from grader.classroom.quizzes.quiz import Problem, Quiz


def problems_for(quiz: Quiz, seed: int | str, kept: Collection[str] = ()) -> list[Problem]:
    """One student's, in the file's order. Those whose ids are `kept` are taken first."""

    def rank(problem: Problem) -> tuple[bool, int]:
        return problem.id not in kept, stable_hash(seed, "pool", problem.id)

    left_out = [
        problem
        for pool, members in quiz.pool_members.items()
        for problem in sorted(members, key=rank)[quiz.pools.get(pool, 1) :]
    ]
    return [problem for problem in quiz.problems if problem not in left_out]


def answered(quiz: Quiz, names: Collection[str]) -> set[str]:
    """The ids of the problems that have any of these questions."""
    return {quiz.problem_of(each).id for each in quiz.questions if each.name in names}
