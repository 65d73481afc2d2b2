"""`#window.name(arguments)` as an operator."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from headrace.expressions.syntax import quote_name
from headrace.languages.siddhi.builder import Builder, Pipe, amount
from headrace.languages.siddhi.tree import Attribute, Call, Constant, Expression
from headrace.operators.batch_window import BatchWindow
from headrace.operators.delay import Delay
from headrace.operators.operator import Operator
from headrace.operators.session_window import SessionWindow
from headrace.operators.sort_window import SortWindow
from headrace.operators.window import Window
from headrace.values.problems import FlowError, refuse, unknown
from headrace.values.types import BOOL, LONG, STRING, Type


@dataclass
class _Arguments:
    """Read from the left. Whatever does not fit is refused with the window's usage."""

    call: Call
    pipe: Pipe
    place: int = 0

    def misfit(self, detail: str) -> FlowError:
        at = (self.next or self.call).at
        return refuse(f"`{self.call.name}` {detail}; it is {self.call.name}({WINDOWS[self.call.name][0]})", span=at)

    @property
    def next(self) -> Expression | None:
        return self.call.arguments[self.place] if self.place < len(self.call.arguments) else None

    def sees(self, kind: type, type_: Type | None = None) -> bool:
        argument = self.next
        return isinstance(argument, kind) and (not isinstance(argument, Constant) or type_ in (None, argument.type))

    def number(self, least: int = 1) -> int:
        argument = self.next
        if not isinstance(argument, Constant) or not argument.type.is_integer or int(argument.value) < least:
            raise self.misfit(f"needs a constant time or whole number{' above zero' if least else ''} here")
        self.place += 1
        return int(argument.value)

    def field(self, type_: Type | None = None) -> str:
        argument = self.next
        if not isinstance(argument, Attribute):
            raise self.misfit("needs an attribute here")
        given = self.pipe.names.find(argument).type
        if type_ not in (None, given):
            raise self.misfit(f"needs an attribute of type {type_}, and `{argument.name}` is of type {given}")
        self.place += 1
        return argument.name

    def option(self, type_: Type, *choices: str) -> str:
        """The first choice, unless a constant of that type comes next."""
        argument = self.next
        if not isinstance(argument, Constant) or argument.type != type_:
            return choices[0]
        if (choice := str(argument.value).lower()) not in choices:
            raise self.misfit(f"needs {' or '.join(choices)} here")
        self.place += 1
        return choice

    def at_once(self) -> bool:
        return self.option(BOOL, "false", "true") == "true"


def _time(given: _Arguments, keys: tuple[str, ...]) -> Window:
    return Window(by="time", size=amount(given.number()), partition_by=keys, separate_steps=bool(keys))


def _time_length(given: _Arguments, keys: tuple[str, ...]) -> Operator:
    return replace(_time(given, keys), most_rows=str(given.number()))


def _length(given: _Arguments, keys: tuple[str, ...]) -> Operator:
    return Window(by="rows", size=str(given.number()), partition_by=keys)


def _external_time(given: _Arguments, keys: tuple[str, ...]) -> Operator:
    return Window(by="field", field=given.field(LONG), size=str(given.number()), partition_by=keys)


def _time_batch(given: _Arguments, keys: tuple[str, ...]) -> Operator:
    size = amount(given.number())
    start = amount(given.number(0)) if given.next and not given.sees(Constant, BOOL) else ""
    return BatchWindow(by="time", size=size, start=start, at_once=given.at_once(), partition_by=keys)


def _length_batch(given: _Arguments, keys: tuple[str, ...]) -> Operator:
    return BatchWindow(by="rows", size=str(given.number()), at_once=given.at_once(), partition_by=keys)


def _external_time_batch(given: _Arguments, keys: tuple[str, ...]) -> Operator:
    window = BatchWindow(by="field", field=given.field(LONG), size=str(given.number()), partition_by=keys)
    if given.sees(Attribute):
        window = replace(window, start_field=given.field(LONG))
    elif given.next:
        window = replace(window, start=str(given.number(0)))
    timeout = given.number(0) if given.next else 0
    return replace(window, timeout=amount(timeout) if timeout else "")


def _session(given: _Arguments, keys: tuple[str, ...]) -> Operator:
    gap = amount(given.number())
    own = (quote_name(given.field(STRING)),) if given.sees(Attribute) else ()
    return SessionWindow(gap=gap, partition_by=keys + own)


def _sort(given: _Arguments, keys: tuple[str, ...]) -> Operator:
    size, order = given.number(), dict[str, str]()
    while given.next or not order:
        order.setdefault(given.field(), given.option(STRING, "asc", "desc"))
    return SortWindow(size=str(size), order_by=order, partition_by=keys)


def _delay(given: _Arguments, keys: tuple[str, ...]) -> Operator:
    return Delay(by=amount(given.number(0)), partition_by=keys)


WINDOWS: Mapping[str, tuple[str, Callable[[_Arguments, tuple[str, ...]], Operator]]] = {
    "time": ("time", _time),
    "timeBatch": ("time[, start][, pass at once]", _time_batch),
    "timeLength": ("time, count", _time_length),
    "length": ("count", _length),
    "lengthBatch": ("count[, pass at once]", _length_batch),
    "externalTime": ("attribute, time", _external_time),
    "externalTimeBatch": ("attribute, time[, start[, timeout]]", _external_time_batch),
    "session": ("gap[, key]", _session),
    "sort": ("count, attribute[, 'asc' or 'desc'], ...", _sort),
    "delay": ("time", _delay),
}
_UNSUPPORTED = ("batch", "cron", "expression", "expressionBatch", "frequent", "lossyFrequent")


def windowed(builder: Builder, pipe: Pipe, call: Call) -> Pipe:
    if call.name in _UNSUPPORTED or ":" in call.name:
        raise refuse(f"the window `{call.name}` is not supported", span=call.at)
    if call.name not in WINDOWS:
        raise refuse(unknown("window", call.name, WINDOWS), span=call.at)
    given = _Arguments(call, pipe)
    operator = WINDOWS[call.name][1](given, pipe.keys)
    if given.next:
        raise given.misfit("does not support this argument")
    return replace(builder.then(pipe, "Window", operator, call.at), relation=not isinstance(operator, Delay))
