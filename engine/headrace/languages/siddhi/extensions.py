"""The `math:`, `str:` and `time:` functions, written with a flow's."""

from headrace.languages.siddhi.signatures import signatures

_SAME_NAME = ("acos", "asin", "atan", "cbrt", "cos", "cosh", "exp", "ln", "log10", "log2", "sin", "sinh", "sqrt", "tan")
_MATH = {
    **{f"{name}(number) -> double": f"{name}({{0}})" for name in (*_SAME_NAME, "tanh")},
    **{f"{name}(number) -> double": f"{name}(double({{0}}))" for name in ("abs", "ceil", "floor")},
    **{f"{name}(number, number) -> double": f"{name}(double({{0}}), double({{1}}))" for name in ("max", "min")},
    **{f"parse{name.title()}(string) -> {name}": f"{name}({{0}})" for name in ("int", "long", "float", "double")},
    **{
        f"{name}({type_}) -> string": f"digits({{0}}, {base}, {bits})"
        for name, base in {"bin": 2, "oct": 8, "hex": 16}.items()
        for type_, bits in {"int": 32, "long": 64}.items()
    },
    "atan(number, number) -> double": "atan2({0}, {1})",
    "copySign(number, number) -> double": "copysign({0}, {1})",
    "e() -> double": "exp(1)",
    "isInfinite(number) -> bool": "isinf({0})",
    "isNan(number) -> bool": "isnan({0})",
    "log(number, number) -> double": "(ln({0}) / ln({1}))",
    "pi() -> double": "pi()",
    "power(number, number) -> double": "pow({0}, {1})",
    "rand() -> double": "random()",
    "round(float) -> int": "clamp_int(round_half_up({0}))",
    "round(double) -> long": "clamp_long(round_half_up({0}))",
    "signum(number) -> int": "sign({0})",
    "toDegrees(number) -> double": "degrees({0})",
    "toRadians(number) -> double": "radians({0})",
}
_STR = {
    "charAt(string, int) -> string": "substr({0}, {1}, 1)",
    "contains(string, string) -> bool": "contains({0}, {1})",
    "equalsIgnoreCase(string, string) -> bool": "(lower({0}) == lower({1}))",
    "length(string) -> int": "strlen({0})",
    "lower(string) -> string": "lower({0})",
    "regexp(string, string) -> bool": "regexmatch({1}, {0})",
    "repeat(string, int) -> string": "repeat({0}, {1})",
    "replaceAll(string, string, string) -> string": "regexreplace({0}, {1}, {2})",
    "replaceFirst(string, string, string) -> string": "regexreplace({0}, {1}, {2}, 1)",
    "reverse(string) -> string": "reverse({0})",
    "split(string, string, int) -> string": "regexpart({0}, {1}, {2})",
    "strcmp(string, string) -> int": "strcmp({0}, {1})",
    "substr(string, int) -> string": "substr({0}, {1})",
    "substr(string, int, int) -> string": "substr({0}, {1}, {2})",
    "substr(string, string) -> string": "regexextract({0}, {1}, 0)",
    "substr(string, string, int) -> string": "regexextract({0}, {1}, {2})",
    "trim(string) -> string": "trim({0})",
    "upper(string) -> string": "upper({0})",
}
_USUAL = '"yyyy-MM-dd HH:mm:ss.SSS"'


def _parsed(text: int, pattern: int | None = None) -> str:
    return f"parse_time({{{text}}}, {_USUAL if pattern is None else f'{{{pattern}}}'})"


def _days_between(first: str, second: str) -> str:
    return f"int(({first} - {second}) / days(1))"


_TIME = {
    "currentDate() -> string": 'format_time(now(), "yyyy-MM-dd")',
    "currentTime() -> string": 'format_time(now(), "HH:mm:ss")',
    "currentTimestamp() -> string": 'format_time(now(), "yyyy-MM-dd HH:mm:ss")',
    "utcTimestamp() -> string": 'format_time(now(), "yyyy-MM-dd HH:mm:ss")',
    "timestampInMilliseconds() -> long": "to_milliseconds(now())",
    "timestampInMilliseconds(string) -> long": f"to_milliseconds({_parsed(0)})",
    "timestampInMilliseconds(string, string) -> long": f"to_milliseconds({_parsed(0, 1)})",
    "date(string) -> string": f'format_time({_parsed(0)}, "yyyy-MM-dd")',
    "date(string, string) -> string": f'format_time({_parsed(0, 1)}, "yyyy-MM-dd")',
    "dayOfWeek(string) -> string": f'format_time({_parsed(0)}, "EEEE")',
    "dayOfWeek(string, string) -> string": f'format_time({_parsed(0, 1)}, "EEEE")',
    "dateFormat(long, string) -> string": "format_time(from_milliseconds({0}), {1})",
    "dateFormat(string, string) -> string": f"format_time({_parsed(0)}, {{1}})",
    "dateFormat(string, string, string) -> string": f"format_time({_parsed(0, 2)}, {{1}})",
    "dateDiff(long, long) -> int": _days_between("from_milliseconds({0})", "from_milliseconds({1})"),
    "dateDiff(string, string) -> int": _days_between(_parsed(0), _parsed(1)),
    "dateDiff(string, string, string, string) -> int": _days_between(_parsed(0, 2), _parsed(1, 3)),
    "extract(long, string) -> int": "time_part(from_milliseconds({0}), {1})",
    "extract(string, string) -> int": f"time_part({_parsed(1)}, {{0}})",
    "extract(string, string, string) -> int": f"time_part({_parsed(1, 2)}, {{0}})",
}
for _name, _count in {"dateAdd": "{1}", "dateSub": "-({1})"}.items():
    _TIME |= {
        f"{_name}(long, integer, string) -> string": (
            f"string(to_milliseconds(add_time(from_milliseconds({{0}}), {_count}, {{2}})))"
        ),
        f"{_name}(string, integer, string) -> string": (
            f"format_time(add_time({_parsed(0)}, {_count}, {{2}}), {_USUAL})"
        ),
        f"{_name}(string, integer, string, string) -> string": (
            f"format_time(add_time({_parsed(0, 3)}, {_count}, {{2}}), {{3}})"
        ),
    }

EXTENSIONS = signatures(
    {
        f"{namespace}:{signature}": template
        for namespace, templates in {"math": _MATH, "str": _STR, "time": _TIME}.items()
        for signature, template in templates.items()
    }
)
