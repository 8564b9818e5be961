"""Nobody can stall anybody else: helper processes, turns, and rows that are set aside."""

import asyncio
import os
import threading

import pytest

from tasks.course import attempts, gradebook, preparing, publishing
from tasks.course.maths import OverrunError
from tasks.course.opening import open_attempt
from tasks.course.policy.saving import Sending
from tasks.course.views import overview, review
from tasks.course.views.listing import Listing
from tasks.delivery import course_scores
from tasks.service.pages.turns import Lane, Turns
from tasks.workers.helpers import Helpers
from tests.rig import until
from tests.tasks.course.world import Gradebook, World, write_empty_course


def test_work_that_cannot_be_interrupted_is_killed_and_the_next_goes_on():
    helpers = Helpers(1)
    first = helpers.within(5)(os.getpid)
    assert helpers.within(5)(os.getpid) == first != os.getpid()
    with pytest.raises(OverrunError):
        helpers.within(0.2)(pow, 7, 10**9)
    assert helpers.within(5)(os.getpid) != first
    helpers.stop()


def test_a_stuck_person_or_course_holds_up_nobody_else():
    turns, release = Turns(), threading.Event()

    async def scene():
        people = [(1, 1)] * 100 + [(2, member) for member in range(100, 200)]
        stuck = [
            asyncio.create_task(turns.take(Lane.PAPER, *each, release.wait)) for each in people
        ]
        await asyncio.sleep(0)
        others = [
            (Lane.PAPER, 1, 2),
            (Lane.RECORD, 1, 1),
            (Lane.RECORD, 2, 100),
            (Lane.PAPER, 3, 3),
        ]
        try:
            return [
                await asyncio.wait_for(turns.take(*each, lambda: "done"), 60) for each in others
            ]
        finally:
            release.set()
            await asyncio.gather(*stuck)

    assert asyncio.run(scene()) == ["done"] * 4


@pytest.fixture
def world(queue, tmp_path):
    """Two students have submitted the right answer."""
    with Gradebook() as lms:
        write_empty_course(tmp_path, lms)
        world = World(queue, lms, tmp_path)
        content = world.view(preparing.prepare, 'answer = "1"', ()).content
        with world.database.writing() as db:
            publishing.publish_draft(db, world.activity, 0, content, {}, "T", world.now)
        for name in ("ada", "ben"):
            world.enrol(name)
            member = world.member(name)
            attempt = open_attempt(world.database, world.maths, world.activity, member, world.now)
            with world.database.writing() as db:
                attempts.receive(db, attempt, {"cell.0.0": "1"}, Sending("", 0, 0, world.now, True))
        yield world
        world.close()


def test_an_attempt_that_cannot_be_marked_goes_to_review(world):
    def overrun(*_):
        raise OverrunError

    world.marker.maths = overrun
    until(lambda: not world.marker.step(world.now)[1])
    [waiting] = world.view(review.review_view).shown
    assert waiting.students == 2 and "The grader failed" in waiting.question.mark.feedback
    assert world.view(overview.overview, world.now, Listing()).backlog.outdated == 2


def test_a_score_that_cannot_be_sent_is_set_aside(world, monkeypatch):
    until(lambda: not world.marker.step(world.now)[1])
    post = course_scores._post
    monkeypatch.setattr(
        course_scores, "_post", lambda *a: 1 / 0 if a[2].user == "ada" else post(*a)
    )
    works = gradebook.due(world.database, world.now, 10)[1]
    course_scores.deliver(world.database, world.settings, works, world.now)
    rows = world.view(overview.overview, world.now, Listing()).listed.rows
    assert [row.delivery for row in rows] == ["failed", "delivered"]
    assert gradebook.due(world.database, world.now, 10) == {}
