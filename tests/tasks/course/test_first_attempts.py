"""A class that opens a quiz at once gets what each student would have got alone."""

from datetime import timedelta

import pytest
from sqlalchemy import delete, select, update

from tasks.course import dealing_ahead, first_attempts, upkeep
from tasks.course.columns import right_now
from tasks.course.dealing_ahead import LARGE_CLASS
from tasks.course.deals import deal_version
from tasks.course.first_attempts import Arrival, Beginning
from tasks.course.maths import OverrunError
from tasks.course.opening import open_attempt
from tasks.course.policy.access import Refusal
from tasks.course.tables import Activity, Attempt, Member, ReadyDeal, Response, Score, Work
from tasks.workers.course_dealing import Dealer
from tests.rig import Rig
from tests.tasks.course.world import Gradebook, World, write_empty_course

QUIZ = """title = "Test"
[[problems]]
name = "sum"
text = "Take ${@a@}$, ${@b@}$ and ${@M@}$."
variables = { a = { from = 2, to = 99 }, b = [0.1, 2.5, "pi/3"], M = "random_matrix(2, 2, -9, 9)" }
[[problems.questions]]
name = "A"
answer = "a*M"
[[problems.questions]]
name = "B"
choices = ["one", "two", "three", "four"]
answer = "two"
"""
NAMES = [f"s{k}" for k in range(LARGE_CLASS)]


@pytest.fixture(scope="module")
def parts(tmp_path_factory):
    with Rig() as rig, Gradebook() as lms:
        write_empty_course(folder := tmp_path_factory.mktemp("course"), lms)
        yield rig, lms, folder


@pytest.fixture
def world(parts):
    world = World(*parts)
    world.now = right_now()
    assert world.try_to_publish(QUIZ)
    for name in NAMES:
        world.enrol(name)
    yield world
    world.close()


def deal_ahead(world, maths=None):
    world.rig.client.flushall()
    dealer = Dealer(world.database, world.dispatcher, maths or world.maths)
    while dealer.step(world.now):
        pass


def change(world, statement):
    with world.database.writing() as db:
        db.execute(statement)


def rows(world, *columns):
    with world.database.reading() as db:
        return db.execute(select(*columns)).all()


def admit(world, names, pressed_start=False):
    arrivals = [Arrival(world.member(name), pressed_start) for name in names]
    with world.database.reading() as db:
        return first_attempts.admit(db, world.activity, arrivals, world.now)


def begin(world, names, admissions):
    beginnings = []
    for name, (version, seed, starts_clock, dealing) in zip(names, admissions, strict=True):
        dealing = dealing or deal_version(world.database, world.maths, version, seed)
        beginnings.append(Beginning(world.member(name).id, starts_clock, dealing))
    with world.database.writing() as db:
        return first_attempts.begin(db, world.activity, beginnings, world.now)


def record(world):
    tables = (Work, Score, Attempt, Response)
    columns = ([c for c in each.__table__.columns if c.key != "key"] for each in tables)
    return [rows(world, *each) for each in columns]


@pytest.mark.parametrize("is_dealt_ahead", [False, True])
@pytest.mark.parametrize("minutes", [0, 30])
def test_the_record_is_the_same_as_if_each_had_come_alone(world, is_dealt_ahead, minutes):
    change(world, update(Activity).values(time_limit=minutes))
    for name in NAMES[:8]:
        member = world.member(name)
        open_attempt(world.database, world.maths, world.activity, member, world.now, starts=1)
    alone = record(world)
    change(world, delete(Work))

    if is_dealt_ahead:
        deal_ahead(world)
    admissions = admit(world, NAMES[:8], pressed_start=True)
    assert [each.dealing is not None for each in admissions] == [is_dealt_ahead] * 8
    assert begin(world, NAMES[:8], admissions) == list(range(1, 9))
    assert record(world) == alone
    assert len(rows(world, ReadyDeal.id)) == (LARGE_CLASS - 8 if is_dealt_ahead else 0)


def test_a_second_window_opens_no_second_attempt(world):
    admissions = admit(world, ["s0", "s0"])
    assert begin(world, ["s0", "s0"], admissions) == [1, 1]
    assert begin(world, ["s0"], admissions[:1]) == [None]
    assert admit(world, ["s0"]) == [None]
    assert len(rows(world, Attempt.id)) == 1


def test_dealing_ahead_begins_nothing_and_admits_nobody_early(world):
    change(world, update(Activity).values(opens=world.now + timedelta(hours=1), time_limit=10))
    deal_ahead(world)
    assert len(rows(world, ReadyDeal.id)) == LARGE_CLASS
    assert rows(world, Work.id) == []
    assert admit(world, ["s0"], pressed_start=True) == [Refusal.NOT_OPEN]
    world.now += timedelta(hours=2)
    assert admit(world, ["s0"]) == [Refusal.NOT_STARTED]


def test_a_new_version_is_dealt_again(world):
    deal_ahead(world)
    assert world.try_to_publish(QUIZ.replace("Take", "Consider"))
    assert admit(world, ["s0"])[0].dealing is None
    deal_ahead(world)
    assert "Consider" in admit(world, ["s0"])[0].dealing.deal.paper.problems[0].html
    assert rows(world, ReadyDeal.version) == [(2,)] * LARGE_CLASS


@pytest.mark.parametrize(
    "reason",
    [
        delete(Member).filter_by(lms_id="s0"),
        update(Activity).values(closes=right_now() - timedelta(hours=1)),
        update(Activity).values(opens=right_now() + timedelta(days=7)),
        update(Activity).values(opens=right_now() - timedelta(days=7)),
    ],
    ids=["a small class", "closed", "opens next week", "opened last week"],
)
def test_deals_are_kept_only_while_a_large_class_is_expected(world, reason):
    deal_ahead(world)
    with world.database.writing() as db:
        dealing_ahead.forget_unwanted(db, world.now)
    assert len(rows(world, ReadyDeal.id)) == LARGE_CLASS

    change(world, reason)
    with world.database.writing() as db:
        dealing_ahead.forget_unwanted(db, world.now)
    deal_ahead(world)
    assert rows(world, ReadyDeal.id) == []


def test_a_deal_that_fails_is_left_until_its_student_comes(world):
    def overrun(*_):
        raise OverrunError

    deal_ahead(world, overrun)
    [admission] = admit(world, ["s0"])
    assert admission.dealing is None
    assert begin(world, ["s0"], [admission]) == [1]


def test_erasing_a_student_takes_their_deal(world):
    deal_ahead(world)
    upkeep.erase_members(world.database, [erased := world.member("s0").id], world.now)
    assert (erased,) not in rows(world, ReadyDeal.member_id)
