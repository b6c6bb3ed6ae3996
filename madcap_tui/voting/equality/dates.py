"""Parses dates and times of day, in the formats that are unambiguous."""

import re
from contextlib import suppress
from datetime import date, time

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    spelling: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for spelling in (name, name[:3])
}
_YEAR, _DAY, _NAME = r"(?P<year>\d{4})", r"(?P<day>\d\d?)(?:st|nd|rd|th)?", r"(?P<month>[a-z]{3,9})\.?"
_DATES = (
    rf"{_YEAR}-(?P<month>\d\d)-{_DAY}",
    rf"{_YEAR} ?[년年] ?(?P<month>\d\d?) ?[월月] ?{_DAY} ?[일日]",
    rf"{_NAME} {_DAY},? {_YEAR}",
    rf"{_DAY} (?:of )?{_NAME},? {_YEAR}",
)
_TWELVE_HOURS = re.compile(r"(0?[1-9]|1[0-2])(?::([0-5]\d))? ?([ap])\.?m")
# Before one in the afternoon, a time with no AM or PM may be either.
_AFTERNOON = re.compile(r"(1[3-9]|2[0-3]):([0-5]\d)")


def parse_date_or_time(text: str) -> date | time | None:
    """The date or time that the whole text is."""
    text = text.lower()
    if clock := _TWELVE_HOURS.fullmatch(text):
        return time(int(clock[1]) % 12 + (12 if clock[3] == "p" else 0), int(clock[2] or 0))
    if clock := _AFTERNOON.fullmatch(text):
        return time(int(clock[1]), int(clock[2]))
    for pattern in _DATES:
        if found := re.fullmatch(pattern, text):
            with suppress(ValueError):
                month = _MONTHS.get(found["month"]) or int(found["month"])
                return date(int(found["year"]), month, int(found["day"]))
    return None
