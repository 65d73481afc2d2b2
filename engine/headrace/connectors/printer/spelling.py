"""Texts end to end, with their offsets of four bytes. These functions are compiled.

They write whole words, so the target needs eight bytes to spare, and the offsets one item.
"""

from headrace.kernel.native.raw import HALF, lowest_bit, peek, poke
from headrace.kernel.native.texts import read_word
from headrace.values.times import DAY, HOUR, MINUTE, SECOND, calendar_date

MILLION = 10**6
_EIGHT = 10**8
_ZEROS, _CLOCK, _FRACTION = (int.from_bytes(form, "little") for form in (b"00000000", b"00:00:00", b".000000Z"))
_MINUS, _T, _Z = b"-TZ"


def join(parts: int, width: int, count: int, target: int, offsets: int) -> int:
    """A part is four words: the address of its offsets, the step between them, and where its text starts and ends."""
    at = target
    for row in range(count):
        for number in range(width):
            part = parts + 32 * number
            bounds = peek(peek(part) + peek(part + 8) * row)
            start, length = peek(part + 16) + (bounds & HALF), (bounds >> 32) - (bounds & HALF)
            for done in range(0, length, 8):
                poke(at + done, read_word(start + done, min(8, length - done), peek(part + 24)))
            at += length
        poke(offsets + 4 * row + 4, at - target)
    return count


def print_millionths(numbers: int, count: int, target: int, offsets: int, always_point: int) -> int:
    """As decimals of up to 15 digits, with no needless zeros."""
    at = target
    for row in range(count):
        number = peek(numbers + 8 * row)
        poke(at, _MINUS)
        at += number < 0
        whole, fraction = abs(number) // MILLION, abs(number) % MILLION
        if whole >= _EIGHT:
            at = _put_number(at, whole // _EIGHT)
            poke(at, _digits(whole % _EIGHT) | _ZEROS)
            at += 8
        else:
            at = _put_number(at, whole)
        digits = _digits(fraction * 10)
        poke(at, digits | _FRACTION)
        length = 2 * always_point
        for place in range(1, 7):
            length = place + 1 if digits >> 8 * place else length
        at += length
        poke(offsets + 4 * row + 4, at - target)
    return count


def print_timestamps(moments: int, count: int, target: int, offsets: int) -> int:
    """As `format_timestamp` does."""
    at, day, date = target, 0, 0
    for row in range(count):
        moment = peek(moments + 8 * row)
        if not date or moment // DAY != day:
            day, date = moment // DAY, _digits(calendar_date(moment)) | _ZEROS
        poke(at, date & HALF | _MINUS << 32 | (date >> 32 & 0xFFFF) << 40 | _MINUS << 56)
        poke(at + 8, date >> 48 | _T << 16)
        time = moment - day * DAY
        poke(at + 11, _digits(time // HOUR * MILLION + time // MINUTE % 60 * 1000 + time // SECOND % 60) | _CLOCK)
        poke(at + 19, _digits(time % SECOND * 10) | _FRACTION if time % SECOND else _Z)
        at += 27 if time % SECOND else 20
        poke(offsets + 4 * row + 4, at - target)
    return count


def _digits(number: int) -> int:
    """Its eight digits, a byte each, the first lowest. Each step halves every lane at once."""
    word = number // 10_000 | number % 10_000 << 32
    hundreds = word * 10486 >> 20 & 0x7F0000007F
    word = hundreds | word - hundreds * 100 << 16
    tens = word * 103 >> 10 & 0x000F000F000F000F
    return tens | word - tens * 10 << 8


def _put_number(at: int, number: int) -> int:
    """Of up to eight digits. It gives the place after them."""
    digits = _digits(number)
    zeros = lowest_bit(digits | 1 << 56) >> 3
    poke(at, digits >> 8 * zeros | _ZEROS)
    return at + 8 - zeros
