"""Having the LMS's roster and gradebook read before a page that shows them."""

import asyncio
import time
from datetime import datetime, timedelta
from itertools import compress

from tasks.course import read_back, rosters
from tasks.course.columns import right_now
from tasks.course.tables import Activity
from tasks.service.pages.site import Visit, take_turn
from tasks.service.pages.turns import Lane

# What was read as lately as this will do.
_ROSTER_LASTS, _GRADES_LAST = timedelta(minutes=1), timedelta(seconds=10)
_WAIT_SECONDS, _LOOK_SECONDS = 3, 0.05


async def refresh(visit: Visit, is_forced: bool = False) -> bool:
    """Whether it is done. A slow LMS holds the page up only briefly."""
    asked = right_now()
    activity = visit.activity

    def ask() -> tuple[bool, bool]:
        roster, grades = (timedelta(), timedelta()) if is_forced else (_ROSTER_LASTS, _GRADES_LAST)
        with visit.database.writing() as db:
            return (
                rosters.ask_for(db, activity.course_id, asked, roster),
                bool(activity.version) and read_back.ask_for(db, activity.id, asked, grades),
            )

    def read_at() -> tuple[datetime | None, datetime | None]:
        with visit.database.reading() as db:
            found = db.get_one(Activity, activity.id)
            return found.course.roster_read, found.grades_read

    wanted = await take_turn(visit, Lane.RECORD, ask)
    if not any(wanted):
        return True
    visit.site.loops.wake()
    patience = time.monotonic() + _WAIT_SECONDS
    while time.monotonic() < patience:
        await asyncio.sleep(_LOOK_SECONDS)
        times = await take_turn(visit, Lane.RECORD, read_at)
        if all(when and when >= asked for when in compress(times, wanted)):
            return True
    return False
