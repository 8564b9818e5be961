"""Deals first attempts ahead of a large class, with CPU that nothing else wants."""

import time
from datetime import datetime

from tasks.course import dealing_ahead
from tasks.course.database import Database
from tasks.course.deals import Dealing, Undealt, deal_together
from tasks.course.maths import Maths, OverrunError
from tasks.queue.dispatch import Dispatcher
from tasks.store.jobs import new_id

_AT_ONCE = 10
# If the service that is dealing dies, another takes over after this.
_DUTY_SECONDS = 10
# With many courses, finding that there is nothing to do has a cost. This is its share of the time.
_SHARE_FOR_LOOKING = 0.01


class Dealer:
    def __init__(self, database: Database, dispatcher: Dispatcher, maths: Maths) -> None:
        self.database = database
        self.dispatcher = dispatcher
        self.maths = maths
        self._name = new_id()
        self._next_look = 0.0

    def step(self, now: datetime) -> bool:
        """Whether there may be more to deal."""
        began = time.monotonic()
        if began < self._next_look:
            return False
        with self.database.reading() as db:
            wanted = dealing_ahead.next_to_deal(db, now, _AT_ONCE)
        if wanted is None:
            pause = (time.monotonic() - began) / _SHARE_FOR_LOOKING
            self._next_look = began + min(pause, 60)
            return False

        duty = f"dealing:{self.database.identity}"
        if not self.dispatcher.jobs.hold(duty, self._name, _DUTY_SECONDS):
            return False
        dealings = self._deal(wanted)
        with self.database.writing() as db:
            dealing_ahead.keep(db, wanted, dealings)
        return True

    def _deal(self, wanted: dealing_ahead.ToDeal) -> list[Dealing | None]:
        undealt = [Undealt(wanted.version, seed) for seed in wanted.seeds.values()]
        try:
            shares = self.maths(deal_together, self.database, wanted.activity, undealt)
        except OverrunError:
            return [None] * len(undealt)
        return [share.result for share in shares]
