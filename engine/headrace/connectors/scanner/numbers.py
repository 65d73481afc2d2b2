"""Columns of numbers and dates in their plainest spellings. These functions are compiled.

Each of the readers gives what `read_cell` would for every cell, or else gives false.
"""

from headrace.kernel.native.raw import HALF, HIGH_BITS, lowest_bit, peek, peek_byte, places_of, poke
from headrace.values.times import DAY, HOUR, MINUTE, SECOND

_MINUS, _PLUS, _POINT, _COLON, _SPACE, _T, _Z, _ZERO = b"-+.: TZ0"
_BAD = -(2**62)  # below any value
NO_POINT = 256  # in place of a decimal mark
_EXACT_DIGITS = 15  # as many make an exact double, and one division by an exact power of ten rounds rightly


def read_doubles(data: int, spans: int, count: int, target: int, point: int) -> bool:
    for row in range(count):
        span = peek(spans + 8 * row)
        if not span:
            continue
        start, stop = data + (span & HALF), data + (span & HALF) + (span >> 32)
        negative = peek_byte(start) == _MINUS
        digits = scale = 0  # the scale stays 0 until the point
        for place in range(start + negative, stop):
            if 0 <= peek_byte(place) - _ZERO <= 9:
                digits, scale = 10 * digits + peek_byte(place) - _ZERO, 10 * scale
            elif peek_byte(place) == point and not scale and start + negative < place < stop - 1:
                scale = 1
            else:
                return False
        if not 0 < stop - start - negative - (scale > 0) <= _EXACT_DIGITS:
            return False
        number = digits / max(scale, 1)
        poke(target + 8 * row, -number if negative else number)
    return True


def read_scaled(data: int, spans: int, count: int, target: int, point: int, places: int, low: int, high: int) -> bool:
    """As whole numbers, once the point is moved by so many places."""
    most = high // _power(places)
    for row in range(count):
        span = peek(spans + 8 * row)
        if not span:
            continue
        start, stop = data + (span & HALF), data + (span & HALF) + (span >> 32)
        negative = peek_byte(start) == _MINUS
        start += negative
        mark = stop if point == NO_POINT else min(start + lowest_bit(places_of(point, start)), stop)
        whole, fraction = _digits(start, mark - start), 0
        if mark < stop:
            fraction = _fraction(mark + 1, stop - mark - 1, places, whole)
        number = (whole * _power(places) + fraction) * (-1 if negative else 1)
        if not (0 <= whole <= most and fraction >= 0 and low <= number <= high):
            return False
        poke(target + 8 * row, number)
    return True


def read_dates(data: int, spans: int, count: int, target: int, zoneless: int) -> bool:
    """ISO 8601, to the second or finer. Unless `zoneless` times are UTC, each must have its offset."""
    first, second, minute = 0, 0, _BAD
    for row in range(count):
        span = peek(spans + 8 * row)
        if not span:
            continue
        start, stop = data + (span & HALF), data + (span & HALF) + (span >> 32)
        if peek(start) != first or peek(start + 8) != second:  # neighbours mostly share their minute
            first, second, minute = peek(start), peek(start + 8), _minute(start)
        if stop - start < 19 or peek_byte(start + 16) != _COLON:
            return False
        moment = minute
        if peek_byte(stop - 1) == _Z:
            stop -= 1
        elif stop - start >= 25 and peek_byte(stop - 3) == _COLON:
            stop -= 6
            moment -= _offset(stop)
        elif not zoneless:
            return False
        seconds, fraction = _digits(start + 17, 2), 0
        if stop > start + 19:
            fraction = _fraction(start + 20, stop - start - 20, 6, 0) if peek_byte(start + 19) == _POINT else _BAD
        if not (0 <= seconds < 60 and fraction >= 0 and minute != _BAD and abs(moment - minute) < DAY):
            return False
        poke(target + 8 * row, moment + seconds * SECOND + fraction)
    return True


def _digits(start: int, count: int) -> int:
    """The value of 1 to 18 digits, eight at a time."""
    if not 0 < count <= 18:
        return _BAD
    value, taken = 0, (count - 1 & 7) + 1
    while count:
        word = (peek(start) ^ 0x3030303030303030) << 64 - 8 * taken
        if (word | word + 0x7676767676767676) & HIGH_BITS:
            return _BAD
        word = word * 10 + (word >> 8) & 0x00FF00FF00FF00FF
        word = word * 100 + (word >> 16) & 0x0000FFFF0000FFFF
        value = value * 100_000_000 + (word * 10_000 + (word >> 32) & HALF)
        start, count, taken = start + taken, count - taken, 8
    return value


def _power(exponent: int) -> int:
    """Of ten, up to the 18th, with no loop to mispredict."""
    small = (10 if exponent & 1 else 1) * (100 if exponent & 2 else 1) * (10_000 if exponent & 4 else 1)
    return small * (100_000_000 if exponent & 8 else 1) * (10_000_000_000_000_000 if exponent & 16 else 1)


def _fraction(start: int, count: int, places: int, whole: int) -> int:
    """The digits after a point, rounded half to even at so many places."""
    if count <= places:
        value = _digits(start, count)
        return value * _power(places - count) if value >= 0 else _BAD
    kept, rest = _digits(start, places) if places else 0, _digits(start + places, count - places)
    if min(kept, rest) < 0:
        return _BAD
    return kept + (2 * rest + ((kept if places else whole) & 1) > _power(count - places))


def _hours_and_minutes(start: int) -> int:
    hours, minutes = _digits(start, 2), _digits(start + 3, 2)
    plain = 0 <= hours < 24 and 0 <= minutes < 60 and peek_byte(start + 2) == _COLON
    return hours * HOUR + minutes * MINUTE if plain else DAY


def _offset(start: int) -> int:
    """A day or more where it is not one."""
    sign = peek_byte(start)
    return _hours_and_minutes(start + 1) * (-1 if sign == _MINUS else 1) if sign in (_MINUS, _PLUS) else DAY


def _days_before(year: int, month: int) -> int:
    """Since 1970. Counting years from March puts the leap day last."""
    year, month = year - (month < 3), (month + 9) % 12
    return 365 * year + year // 4 - year // 100 + year // 400 + (153 * month + 2) // 5 - 719_468


def _minute(start: int) -> int:
    """Of `2026-03-04T09:30`. The first and the last year are left out, as an offset can cross their ends."""
    year, month, day = _digits(start, 4), _digits(start + 5, 2), _digits(start + 8, 2)
    between, time = peek_byte(start + 10), _hours_and_minutes(start + 11)
    if not (peek_byte(start + 4) == peek_byte(start + 7) == _MINUS and between in (_T, _SPACE)):
        return _BAD
    if not (1 < year < 9999 and 1 <= month <= 12 and time < DAY):
        return _BAD
    days = _days_before(year, month)
    return (days + day - 1) * DAY + time if 1 <= day <= _days_before(year, month + 1) - days else _BAD
