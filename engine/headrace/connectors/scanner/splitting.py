"""Where the cells of a block are. These functions are compiled, and may read 64 bytes past its end.

A cell is known by its span: its start, with its length in the upper half of the word. A null's span is 0.
"""

from headrace.kernel.native.raw import HALF, lowest_bit, peek, peek_byte, places_of, poke

_QUOTE, _FEED, _RETURN, _SPACE, _TAB = b'"\n\r \t'
_NULL = int.from_bytes(b"null", "little")


def split(data: int, size: int, delimiter: int, bare: int, width: int, most: int, spans: int, odd: int) -> int:
    """Gives how many rows there are. `spans` has a column of `most` for each cell of theirs, and one for their starts.

    A record that has too many cells or too few, or may be blank, is no row: its span goes to `odd`, which ends with 0.
    """
    rows = column = start = record = quoted = 0
    for base in range(0, size, 64):
        quotes = 0 if bare else places_of(_QUOTE, data + base)
        quoted = (_toggled(quotes) if quotes else 0) ^ quoted >> 63
        marks = places_of(delimiter, data + base) | places_of(_FEED, data + base) | places_of(_RETURN, data + base)
        marks &= ~quoted
        while marks:
            stop, marks = base + lowest_bit(marks), marks & marks - 1
            if column < width:
                poke(spans + 8 * (column * most + rows), _cell(data, start, stop, bare))
            column, start = column + 1, stop + 1
            if peek_byte(data + stop) == delimiter:
                continue
            if column == width and _has_content(data + record, data + stop, delimiter):
                poke(spans + 8 * (width * most + rows), record)
                rows += 1
            elif record < stop:
                poke(odd, record | start - record << 32)
                odd += 8
            column, record = 0, start
    poke(odd, 0)
    return rows


def _toggled(bits: int) -> int:
    """Each bit becomes the parity of those up to it, which marks what lies between quotes."""
    for power in range(6):
        bits ^= bits << (1 << power)
    return bits


def _is_padding(byte: int) -> bool:
    return byte in (_SPACE, _TAB)


def _has_content(start: int, stop: int, delimiter: int) -> bool:
    for place in range(start, stop):
        byte = peek_byte(place)
        if byte in (delimiter, _QUOTE, _SPACE, _TAB):
            continue
        return True
    return False


def _cell(data: int, start: int, stop: int, bare: int) -> int:
    if start < stop and not bare and min(peek_byte(data + start), peek_byte(data + stop - 1)) <= _QUOTE:
        if peek_byte(data + start) == _QUOTE:
            return start + 1 | stop - start - 2 << 32
        while start < stop and _is_padding(peek_byte(data + start)):
            start += 1
        while start < stop and _is_padding(peek_byte(data + stop - 1)):
            stop -= 1
    is_null = start == stop or (peek(data + start) & HALF == _NULL and stop - start == 4)
    return 0 if is_null else start | stop - start << 32


def measure_texts(spans: int, count: int, offsets: int) -> int:
    """Offsets are of four bytes and it writes whole words, so they need one to spare."""
    total = 0
    poke(offsets, 0)
    for row in range(count):
        total += peek(spans + 8 * row) >> 32
        poke(offsets + 4 * row + 4, total)
    return total


def copy_texts(data: int, spans: int, count: int, target: int) -> int:
    """It writes whole words, so the target needs eight bytes to spare."""
    for row in range(count):
        span = peek(spans + 8 * row)
        for done in range(0, span >> 32, 8):
            poke(target + done, peek(data + (span & HALF) + done))
        target += span >> 32
    return count
