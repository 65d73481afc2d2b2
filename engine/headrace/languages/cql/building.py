"""The parser's callbacks, one for each rule of the grammar."""

import fnmatch
import glob
from dataclasses import replace
from typing import Any

from lark import Token, Transformer, v_args

from headrace.expressions.syntax import quote_text
from headrace.languages.cql import tree
from headrace.languages.cql.faults import fault
from headrace.languages.cql.tree import Apply, Constant, Expression, Query, Subquery, Word
from headrace.languages.cql.types import read_type
from headrace.values.problems import within
from headrace.values.times import describe_interval, parse_interval
from headrace.values.types import Type

_OPERATORS = {"=": "==", "<>": "!="}
_OPPOSITES = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
_FLOW_NAMES = {"ceiling": "ceil", "greatest": "maxnonnull", "least": "minnonnull", "mod": "%", "power": "pow"}
_FLOW_NAMES |= {"stddev": "stdev", "stddev_samp": "stdev", "stddev_pop": "stdevp", "substring": "substr"}
_FLOW_NAMES |= {"var_samp": "variance", "var_pop": "variancep", "char_length": "length"}
_WITH_DISTINCT = {name: f"{name}_distinct" for name in ("count", "sum", "avg")} | {"min": "min", "max": "max"}
Amount = tuple[Token, Token | None]


def _at(token: Token) -> int:
    return token.start_pos or 0


def _word(token: Token) -> Word:
    return Word(str(token), _at(token))


def _operator(token: Token) -> str:
    return _OPERATORS.get(token, token.lower())


def _negated(test: Expression, negation: Token | None) -> Expression:
    return Apply("not", (test,), _at(negation)) if negation else test


def _unquoted(token: Token) -> str:
    return token[1:-1].replace(token[0] * 2, token[0])


def _time(amount: Amount) -> str:
    with within(span=(_at(amount[0]), _at(amount[0]))):
        return describe_interval(parse_interval(f"{amount[0]} {amount[1] or 's'}"))


def _count(amount: Amount) -> str:
    number, unit = amount
    if unit and unit.lower() not in ("row", "rows"):
        raise fault(f"unexpected `{unit}`: a ROWS window counts rows", _at(unit))
    return str(number)


@v_args(inline=True)
class Trees(Transformer[Token, Any]):
    def input(self, kind: Token, name: Token, *rest: Any) -> tree.InputStatement:
        return tree.InputStatement(_word(name), kind.type == "RELATION", rest[:-1], rest[-1])

    def named(self, kind: Token, name: Token, columns: tuple[Word, ...], query: Query) -> tree.QueryStatement:
        return tree.QueryStatement(_word(name), columns, query, shown=kind.type == "QUERY")

    def unnamed(self, query: Query) -> tree.QueryStatement:
        return tree.QueryStatement(None, (), query)

    def tick(self, amount: Amount) -> tree.TickStatement:
        return tree.TickStatement(Word(_time(amount), _at(amount[0])))

    def column(self, name: Token, type_: Type) -> tuple[Word, Type]:
        return _word(name), type_

    def type(self, name: Token, size: Token | None) -> Type:
        with within(span=(_at(name), _at(name))):
            return read_type(name, size)

    def clock(self, name: Token | None) -> Word | None:
        return _word(name) if name else None

    def names(self, *names: Token) -> tuple[Word, ...]:
        return tuple(map(_word, names))

    def word(self, name: Token) -> Word:
        return _word(name)

    def list(self, *items: Any) -> tuple[Any, ...]:
        return items

    def amount(self, number: Token, unit: Token | None) -> Amount:
        return number, unit

    # Queries

    def combined(self, left: Query, operation: Token, quantifier: Token | None, right: Query) -> Query:
        how = operation.lower(), quantifier is not None and quantifier.type == "DISTINCT"
        if isinstance(left, tree.Combined) and (left.operation, left.distinct) == how:
            return replace(left, parts=(*left.parts, right))
        return tree.Combined(*how, (left, right), _at(operation))

    def streamed(self, operation: Token, query: Query) -> Query:
        return tree.Streamed(operation.lower(), query, _at(operation))

    def streamed_items(self, *parts: Any) -> dict[str, Any]:
        return dict(zip(("operation", "distinct", "items"), parts, strict=True))

    def select(self, keyword: Token, distinct: Token | None, items: Any, *clauses: Any) -> Query:
        if isinstance(items, dict):
            query = self.select(keyword, distinct or items["distinct"], items["items"], *clauses)
            return self.streamed(items["operation"], query)
        source, where, group_by, having = clauses
        return tree.Select(bool(distinct), items, source, where, group_by or (), having, _at(keyword))

    def item(self, value: Expression, alias: Token | None = None) -> tree.Item:
        return tree.Item(value, _word(alias) if alias else None)

    def star(self, table: Token | None, star: Token) -> Expression:
        return tree.Reference(str(table or ""), "*", _at(table or star))

    def crossed(self, left: tree.From, _: Token, right: tree.From) -> tree.From:
        return tree.Joined(left, right, right.at)

    def joined(self, left: tree.From, kind: Token | None, join: Token, right: tree.From, on: Expression) -> tree.From:
        return tree.Joined(left, right, _at(kind or join), kind.lower() if kind else "inner", on)

    def mention(self, of: Query, window: tree.WindowClause | None, alias: Token | None) -> tree.From:
        return tree.Mention(of, window, _word(alias) if alias else None, of.at)

    def now(self, bracket: Token) -> tree.WindowClause:
        return tree.WindowClause("now", _at(bracket))

    def window(self, bracket: Token, keys: Any, kind: Token, size: Amount | Token, slide: Amount | None) -> Any:
        if isinstance(size, Token):
            if slide:
                raise fault("an unbounded window cannot slide", _at(slide[0]))
            return tree.WindowClause("unbounded", _at(bracket), partition_by=keys or ())
        by, read = ("rows", _count) if kind.type == "ROWS" else ("time", _time)
        return tree.WindowClause(by, _at(bracket), read(size), read(slide) if slide else "", keys or ())

    # Expressions

    def binary(self, left: Expression, operator: Token, right: Expression) -> Expression:
        return Apply(_operator(operator), (left, right), left.at)

    def unary(self, operator: Token, operand: Expression) -> Expression:
        return Apply(_operator(operator), (operand,), _at(operator))

    def quantified(self, operand: Expression, comparison: Token, quantifier: Token, query: Query) -> Expression:
        if quantifier.type == "EVERY":
            return _negated(Subquery(_OPPOSITES[_operator(comparison)], query, operand.at, operand), quantifier)
        return Subquery(_operator(comparison), query, operand.at, operand)

    def is_null(self, operand: Expression, _: Token, negation: Token | None, __: Token) -> Expression:
        return Apply("notnull" if negation else "isnull", (operand,), operand.at)

    def between(self, value: Expression, negation: Token | None, *rest: Any) -> Expression:
        return _negated(Apply("between", (value, rest[1], rest[3]), value.at), negation)

    def like(self, value: Expression, negation: Token | None, _: Token, pattern: Token) -> Expression:
        regex = fnmatch.translate(glob.escape(_unquoted(pattern)).replace("%", "*").replace("_", "?"))
        return _negated(Apply("regexmatch", (Constant(quote_text(regex), _at(pattern)), value), value.at), negation)

    def among(self, value: Expression, negation: Token | None, _: Token, choices: Any) -> Expression:
        if isinstance(choices, tuple):
            return _negated(Apply("in", (value, *choices), value.at), negation)
        return _negated(Subquery("==", choices, value.at, value), negation)

    def exists(self, keyword: Token, query: Query) -> Expression:
        return Subquery("exists", query, _at(keyword))

    def scalar(self, query: Query) -> Expression:
        return Subquery("", query, query.at)

    def constant(self, token: Token) -> Expression:
        return Constant(token.lower(), _at(token))

    def text(self, token: Token) -> Expression:
        return Constant(quote_text(_unquoted(token)), _at(token))

    def reference(self, first: Token, second: Token | None) -> Expression:
        return tree.Reference(str(first) if second else "", str(second or first), _at(first))

    def call(self, name: Token, distinct: Token | None, arguments: Any) -> Expression:
        function, starred = _FLOW_NAMES.get(name.lower(), name.lower()), isinstance(arguments, Token)
        if starred and (distinct or function != "count"):
            raise fault("only COUNT takes `*`, and then without DISTINCT", _at(arguments))
        if distinct and function not in _WITH_DISTINCT:
            raise fault("only COUNT, SUM, AVG, MIN and MAX take DISTINCT", _at(distinct))
        if function == "if":
            raise fault("no function `if`; write CASE WHEN … THEN … ELSE … END", _at(name))
        if function in ("between", "in", "or"):
            raise fault(f"{function.upper()} needs a value before it", _at(name))
        arguments = () if starred else arguments or ()
        if function == "substr" and len(arguments) > 1:  # SQL counts from 1, and a flow from 0
            text, start, *length = arguments
            arguments = (text, Apply("-", (start, Constant("1", start.at)), start.at), *length)
        return Apply(_WITH_DISTINCT[function] if distinct else function, arguments, _at(name))

    def cast(self, keyword: Token, value: Expression, type_: Type) -> Expression:
        return Apply(str(type_.kind), (value,), _at(keyword))

    def case(self, keyword: Token, subject: Expression | None, branches: Any, otherwise: Any) -> Expression:
        result: Expression = otherwise or Constant("null", _at(keyword))
        for test, value in zip(branches[-2::-2], branches[::-2], strict=True):
            test = Apply("case ==", (subject, test), test.at) if subject else test
            result = Apply("case", (test, value, result), _at(keyword))
        return result
