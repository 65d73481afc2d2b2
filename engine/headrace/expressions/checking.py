"""Give an expression its type, or say what is wrong with it and where."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile

import headrace.expressions.library  # noqa: F401
from headrace.expressions.aggregates import AGGREGATES, Aggregation, Use, is_aggregate
from headrace.expressions.functions import FUNCTIONS, converted, fits, literal, python_only
from headrace.expressions.grids import Grid
from headrace.expressions.library.attempts import ELEMENT, LOOPING, MAX_LOOPS, OVER_ELEMENTS
from headrace.expressions.library.tuples import fitted, labelled, making, member_of
from headrace.expressions.naming import bound, mismatch, misplaced, reading, resolve
from headrace.expressions.scope import Expression, FieldKey, Scope, row_key
from headrace.expressions.syntax import MEMBER, SEVERAL, WILDCARD, Call, Literal, Name, Tree, parse_expression
from headrace.expressions.wildcards import fields_of, is_wildcard, spreads_arguments
from headrace.values.problems import FlowError, refuse, unknown, within
from headrace.values.types import BOOL, NULL, Type

BOUNDS = {
    "openval": "Where the window starts in the named dimension.",
    "closeval": "Where the window ends in the named dimension, even if another closed it early.",
}
_STRAY = {
    WILDCARD: "a wildcard belongs in tuple(*), or in a row with * in its name; count() counts every row",
    SEVERAL: "several values make a list, [a, b], or a tuple, tuple(a, b)",
}


@dataclass
class Checker:
    """Checks expressions in one scope, and gathers the aggregates that they use."""

    scope: Scope
    uses: dict[str, Use] = field(default_factory=dict)  # by the key under which an expression looks for the result
    read: set[FieldKey] = field(default_factory=set)
    rows_read: set[str] = field(default_factory=set)  # of a grid, outside any aggregate function

    def check(self, text: str) -> Expression:
        return self.tree(parse_expression(text))

    def tree(self, tree: Tree) -> Expression:
        return self._tree(tree, self.scope)

    def predicate(self, text: str) -> Expression:
        test = self.check(text)
        if not fits(test.type, BOOL):
            raise refuse(f"a condition must be true or false, and this is of type {test.type}", span=(0, len(text)))
        return converted(test, BOOL)

    def field(self, text: str) -> Expression:
        return self.kept(parse_expression(text), self.scope)

    def kept(self, tree: Tree, scope: Scope) -> Expression:
        """An expression whose value is kept, and so needs a type of its own."""
        expression = self._tree(tree, scope)
        if expression.type.holds(NULL.kind):
            examples = "emptylist(0) or [int(null)]" if expression.type.element else "int(null) or string(null)"
            raise refuse(f"say which type of null this is, as in {examples}", span=tree.span)
        return expression

    def fields(
        self,
        setting: str,
        texts: Mapping[str, str],
        taken: Collection[str] = (),
        rewrite: Callable[[Tree], Tree] = lambda tree: tree,
    ) -> dict[str, Expression]:
        """What comes out of a `Grid`. Write them all, with the same fields. Every row at fault is reported."""
        grid = Grid(self, taken, rewrite).add_all(setting, texts)
        if grid.problems:
            raise FlowError(*grid.problems)
        return grid.outputs()

    def sound_fields(self, texts: Mapping[str, str]) -> dict[str, Expression]:
        """The same, leaving out the rows at fault."""
        return Grid(self).add_all("", texts).outputs()

    def each(self, setting: str, texts: Sequence[str]) -> list[Expression]:
        checked = []
        for index, text in enumerate(texts):
            with within(setting, index):
                checked.append(self.field(text))
        return checked

    def type_of(self, tree: Tree, scope: Scope) -> Type:
        """It leaves no trace here."""
        return Checker(self.scope)._tree(tree, replace(scope, bare="row")).type

    def _tree(self, tree: Tree, scope: Scope) -> Expression:
        if isinstance(tree, Literal):
            return literal(tree.value, tree.type)
        try:
            expression = self._name(tree, scope) if isinstance(tree, Name) else self._call(tree, scope)
        except ValueError as error:
            raise refuse(str(error), span=tree.span) from None
        return python_only(expression, "uses lists") if expression.type.has_lists else expression

    def _call(self, tree: Call, scope: Scope) -> Expression:
        name = tree.function
        if name == MEMBER:
            return _member(self._tree(tree.arguments[0], scope), tree.labels[0], tree)
        if stray := tree if name in _STRAY else name == "count" and next(filter(is_wildcard, tree.arguments), None):
            raise refuse(_STRAY.get(name, _STRAY[WILDCARD]), span=stray.span)
        if spreads_arguments(tree, scope):
            return self._tuple(tree, scope)
        if tree.labels:
            raise refuse("AS names a field of a tuple, as in tuple(price * 2 AS twice)", span=tree.span)
        if name in BOUNDS and scope.aggregates:
            return bound(tree, scope)
        if is_aggregate(tree):
            return self._of_list(tree, scope) or self._aggregate(tree, AGGREGATES[name], scope)
        if name not in FUNCTIONS:
            names = [each.name for each in FUNCTIONS.values() if not each.is_operator] + [*AGGREGATES, *BOUNDS]
            cause = misplaced(tree, scope) if name in BOUNDS else unknown("function", name, names)
            raise refuse(cause, span=(tree.span[0], tree.span[0] + len(name)))
        function, arguments = FUNCTIONS[name], self._arguments(tree, scope)
        if function.volatile:
            _refuse_unrepeatable(f"{name}()", tree, scope)
        if result := function.apply(arguments):
            return result
        raise refuse(mismatch(function, tree, [argument.type for argument in arguments]), span=tree.span)

    def _arguments(self, tree: Call, scope: Scope) -> list[Expression]:
        if tree.function in LOOPING and (scope := replace(scope, loops=scope.loops + 1)).loops > MAX_LOOPS:
            raise refuse(f"{', '.join(LOOPING)} may be nested at most {MAX_LOOPS} deep", span=tree.span)
        if tree.function not in OVER_ELEMENTS or len(tree.arguments) != 2:
            return [self._tree(argument, scope) for argument in tree.arguments]
        each, items = tree.arguments[0], self._tree(tree.arguments[1], scope)
        if isinstance(each, Name) and each.name.lower() in FUNCTIONS and not scope.has_value(each.name):
            each = Call(each.name.lower(), (Name(ELEMENT, "", each.span),), each.span, 1)
        earlier = {name: row for name, row in scope.earlier.items() if name != ELEMENT}
        inside = replace(scope, keys={**scope.keys, ELEMENT: items.type.element or NULL}, earlier=earlier)
        return [self._tree(each, inside), items]

    def _of_list(self, tree: Call, scope: Scope) -> Expression | None:
        """Given one list, `avg` and its like are ordinary functions."""
        if tree.function not in FUNCTIONS or len(tree.arguments) != 1:
            return None
        try:
            items = (trial := Checker(self.scope))._tree(tree.arguments[0], scope)
        except FlowError:
            if scope.aggregates:  # it may yet be sound as an aggregate's argument
                return None
            raise
        if not items.type.element:
            return None
        self.uses.update(trial.uses | self.uses)
        self.read |= trial.read
        self.rows_read |= trial.rows_read
        if result := FUNCTIONS[tree.function].apply([items]):
            return result
        raise refuse(mismatch(FUNCTIONS[tree.function], tree, [items.type]), span=tree.span)

    def _tuple(self, tree: Call, scope: Scope) -> Expression:
        parts: list[tuple[str, Tree]] = []
        for argument, label in zip(tree.arguments, tree.labels or [""] * len(tree.arguments), strict=True):
            if isinstance(argument, Call) and argument.function == WILDCARD:
                parts += fields_of(argument, scope, lambda whole: self.type_of(whole, scope)).items()
            else:
                parts.append((label or _own_name(argument), argument))
        arguments = [self._tree(part, scope) for _, part in parts]
        if named := scope.shared.get(f"{tree.spelling}()"):
            return _constructed(tree, named.type, arguments, [part for _, part in parts])
        for name, part in parts:
            if not name:
                raise refuse("give this field a name, as in tuple(price * 2 AS twice)", span=part.span)
        return labelled([name for name, _ in parts], arguments)

    def _name(self, tree: Name, scope: Scope) -> Expression:
        name, qualifier = tree.name, tree.qualifier
        if qualifier and not scope.is_row(qualifier) and scope.has_value(qualifier):
            return _member(self._name(Name(qualifier, "", tree.span), scope), name, tree)
        if not qualifier and name in scope.earlier:
            if not (type_ := scope.earlier[name].type):
                raise refuse(f"`{name}` differs from row to row: use it inside an aggregate function", span=tree.span)
            self.rows_read.add(name)
            return reading(row_key(name), type_)
        if not qualifier and name in scope.keys:
            return reading(name, scope.keys[name])
        if not qualifier and not scope.has_field(name):
            if shared := scope.shared.get(name):
                if shared.changes:
                    _refuse_unrepeatable(name, tree, scope)
                return shared
            if scope.is_row(name):
                return self._tuple(Call("tuple", (Call(WILDCARD, (tree,), tree.span, 1),), tree.span, 2), scope)
        key, type_ = resolve(tree, scope)
        self.read.add(key)
        if scope.aggregates and scope.bare == "refused":
            raise refuse(f"`{name}` is neither grouped by nor inside an aggregate function", span=tree.span)
        if scope.aggregates and scope.bare == "last":
            return self._aggregate(Call("lastval", (tree,), tree.span, 1), AGGREGATES["lastval"], scope)
        return reading(key, type_)

    def _aggregate(self, tree: Call, aggregation: Aggregation, scope: Scope) -> Expression:
        if not scope.aggregates:
            raise refuse(misplaced(tree, self.scope), span=tree.span)
        tree = replace(tree, arguments=tuple(map(scope.inlined, tree.arguments)))
        arguments = [self._tree(argument, scope.for_each_row()) for argument in tree.arguments]
        with within(span=tree.span):
            use = aggregation.rule(arguments, tree.arguments)
        if not use:
            given = ", ".join(str(argument.type) for argument in arguments)
            raise refuse(f"{tree.function} cannot take ({given}); it is {aggregation.signature}", span=tree.span)
        key = f"\0{tree}"  # no field can be named so
        return reading(key, self.uses.setdefault(key, use).type)


def _refuse_unrepeatable(what: str, tree: Tree, scope: Scope) -> None:
    if scope.repeatable and not scope.aggregates:
        raise refuse(
            f"{what} could differ when the row leaves the relation; compute it before the Window", span=tree.span
        )


def _own_name(tree: Tree) -> str:
    if isinstance(tree, Name):
        return tree.name.lstrip("\0")
    return tree.labels[0] if isinstance(tree, Call) and tree.function == MEMBER else ""


def _member(whole: Expression, name: str, tree: Tree) -> Expression:
    if not whole.type.fields:
        raise refuse(f"only a tuple has fields, and this is of type {whole.type}", span=tree.span)
    if name not in whole.type.schema:
        raise refuse(f"the tuple has {unknown('field', name, whole.type.schema)}", span=tree.span)
    return member_of(whole, name)


def _constructed(tree: Call, type_: Type, arguments: Sequence[Expression], trees: Sequence[Tree]) -> Expression:
    """`Trade(a, b)`, `Trade(b AS price)` with the other fields null, or `Trade()`, a null tuple."""
    if not arguments:
        return literal(None, type_)
    by_name = len(tree.labels) == len(arguments) == len(set(tree.labels)) and all(tree.labels)
    if not by_name and (tree.labels or len(arguments) != len(type_.fields)):
        cause = f"{tree.spelling} takes ({', '.join(type_.schema)}): all in that order, or each named with AS"
        raise refuse(cause, span=tree.span)
    values = {name: literal(None, wanted) for name, wanted in type_.fields}
    for name, argument, part in zip(tree.labels or type_.schema, arguments, trees, strict=True):
        if name not in values:
            raise refuse(f"{tree.spelling} has {unknown('field', name, values)}", span=part.span)
        if not (value := fitted(argument, wanted := values[name].type)):
            raise refuse(f"`{name}` is of type {wanted}, and this is of type {argument.type}", span=part.span)
        values[name] = value
    return making(type_, list(values.values()))


def row_scope(scope: Scope, texts: Mapping[str, str], name: str) -> Scope:
    """What one row of a grid may name."""
    above = {each: texts[each] for each in takewhile(name.__ne__, texts)}
    return replace(Grid(Checker(scope)).add_all("", above).scope, row=name)


def check_expression(text: str, scope: Scope) -> Expression:
    """In a row of a grid, a wildcard gives a tuple of what it makes."""
    if not scope.row:
        return Checker(scope).check(text)
    with within():
        made = Grid(Checker(scope)).add(scope.row, text)
        return labelled(list(made), list(made.values())) if len(made) != 1 else next(iter(made.values()))
