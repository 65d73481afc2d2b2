"""StreamBase's expressions are a flow's, but for some names, the constructors of schemas, and parameters."""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from headrace.expressions.checking import Checker
from headrace.expressions.constants import evaluate
from headrace.expressions.scope import Scope
from headrace.expressions.syntax import MAX_LENGTH, quote_name
from headrace.languages.sbapp.elements import Element
from headrace.languages.sbapp.instances import Instance
from headrace.languages.sbapp.project import MAX_NESTING, AppFile, FieldType
from headrace.values.problems import FlowError, shorten
from headrace.values.times import NUMBER, SECOND

_STRING = r""""(?:[^"\\]|\\.)*"?|'(?:[^'\\]|\\.)*'?"""
_TOKEN = re.compile(rf"--[^\n]*|/\*.*?(?:\*/|\Z)|#?(?:{_STRING})|\$\{{[^{{}}]*\}}|\d[\w.]*|\w+(?:\s*\()?|.", re.DOTALL)
_PARAMETER = re.compile(r"\$\{([^{}]*)\}")
_IN_UTC = re.compile(r"[gs]et_(?!second|milli)\w+|today|(format|parse)_time|strftime|strptime")


@dataclass(frozen=True)
class Wording:
    """How to word the expressions of one element."""

    instance: Instance
    element: Element
    node: str = ""
    fields: Collection[str] = ()  # which hide constants and variables
    qualifiers: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)  # bare ones that are spelled otherwise
    file: AppFile | None = None  # of an imported constant
    inline: bool = False  # whether to put the values of constants and variables in place of their names
    depth: int = 0

    def remark(self, message: str) -> None:
        self.instance.conversion.remark(self.element, message, self.node)

    def expression(self, text: str) -> str:
        tokens = _TOKEN.findall(text := self.filled_in(text.strip()))
        calls: list[tuple[str, list[list[str]]]] = [("", [[]])]  # each opening, and its arguments so far
        for before, token, after in zip(["", *tokens], tokens, [*tokens[1:], ""], strict=False):
            if token == "[" or re.fullmatch(r"(\w+\s*)?\(", token):
                calls.append((token, [[]]))
            elif token == "," and len(calls) > 1:
                calls[-1][1].append([])
            elif token in (")", "]") and len(calls) > 1:
                opening, arguments = calls.pop()
                calls[-1][1][-1].append(self._short(self._call(opening, list(map("".join, arguments)), token)))
            else:
                calls[-1][1][-1].append(self._token(before, token, after))
        return self._short("".join(calls[0][1][0])) if len(calls) == 1 else text

    def amount(self, text: str) -> str:
        """A flow's amounts are numbers or parameters, so an expression is worked out."""
        text = self.filled_in(text.strip())
        if text == "null":  # as a flow file would read it back
            return ""
        if not text or NUMBER.fullmatch(text) or _PARAMETER.fullmatch(text):
            return text
        parameters, worded = self.instance.conversion.parameters, replace(self, inline=True).expression(text)
        with suppress(FlowError, ValueError):
            checked = Checker(Scope()).field(_PARAMETER.sub(lambda found: parameters.get(found[1], ""), worded))
            if (checked.type.is_number or checked.type.is_time) and (value := evaluate(checked)) is not None:
                value = value / SECOND if checked.type.is_time else value
                self.remark(f"the amount `{shorten(text)}` is now fixed at {value}")
                return str(value)
        return text

    def filled_in(self, text: str) -> str:
        """Only the outermost module's parameters stay as parameters of the flow."""
        instance = self.instance

        def value(found: re.Match[str]) -> str:
            name, has_default, default = found[1].partition(":-")
            if instance.outer and (name in instance.bindings or name in instance.defaults):
                given = instance.bindings.get(name, instance.defaults.get(name, ""))
                filled = replace(self, instance=instance.outer).filled_in(given)
            elif instance.outer:
                filled = replace(self, instance=instance.outer).filled_in(found[0])
            else:
                if name not in instance.conversion.parameters and not has_default:
                    self.remark(f"no module defines the parameter `{shorten(name)}`; give it a value")
                instance.conversion.parameters.setdefault(name, default)
                filled = f"${{{name}}}"
            instance.conversion.spend(len(filled) + 1, self.element)
            return filled

        return self._short(_PARAMETER.sub(value, text))

    def constant(self, file: AppFile, element: Element) -> str:
        """Its name in the flow, where it comes after those that it uses."""
        instance = self.instance
        if element not in instance.constants:
            name = instance.conversion.claim(instance.prefix + element["name"], element)
            instance.conversion.constants[name] = self._value(file, element)
            instance.constants[element] = name
        return instance.constants[element]

    def _value(self, file: AppFile, element: Element) -> str:
        if self.depth > MAX_NESTING:
            raise element.refuse(f"this depends on itself, or on a chain of more than {MAX_NESTING} others")
        inner = Wording(self.instance, element, file=file, inline=self.inline, depth=self.depth + 1)
        return inner.expression(element["expr"] or element["initial-expression"])

    def _short(self, text: str) -> str:
        if len(text) > MAX_LENGTH:
            raise self.element.refuse(f"an expression may have at most {MAX_LENGTH:,} characters")
        self.instance.conversion.spend(len(text) + 20, self.element)
        return text

    def _token(self, before: str, token: str, after: str) -> str:
        if token[0] in "\"'":
            return re.sub(r"\\u(?![dD][89a-fA-F]|00[0-7])([0-9a-fA-F]{4})|\\.", _unescaped, token)
        if before == "." or not token.isidentifier():
            return token
        if after == "." and token in self.qualifiers:
            return self.qualifiers[token]
        if token in self.names or token in self.fields:
            return self.names.get(token, token)
        if not self.depth and (variable := self.instance.variables.get(token)):
            return f"({self._value(self.instance.file, variable.element)}\n)" if self.inline else variable.name
        if constant := (self.file or self.instance.file).defined.get(("constant", token)):
            return f"({self._value(*constant)}\n)" if self.inline else self.constant(*constant)
        return token

    def _call(self, opening: str, arguments: list[str], closing: str) -> str:
        name, given = opening[:-1].strip(), [each.lstrip() for each in arguments if each.strip()]
        schema = (self.file or self.instance.file).named_schema(name) if name else None
        if schema and not given:
            return _tuple({key: null_of(type_) for key, type_ in schema.items()})
        if schema and [each.strip() for each in given] == ["null"]:
            return null_of(FieldType("", schema))
        if schema:
            opening = f"{self.instance.conversion.schema(name, schema)}("
        if name.lower() in ("systemproperty", "systemenv") and 0 < len(given) <= 2:
            return self._setting(name, given)
        if _IN_UTC.fullmatch(name.lower()):
            self.remark(f"`{name}` works in UTC, not in the server's time zone; check how it counts, too")
        return f"{opening}{','.join(arguments)}{closing}"

    def _setting(self, function: str, arguments: list[str]) -> str:
        """A flow cannot read the system, so what it asked for is given to it as a parameter."""
        literals = [re.fullmatch(r"""(["'])((?:[^"'\\$]|\$\{[^{}"']*\})*)\1\s*""", each) for each in arguments]
        if not (key := literals[0]) or not all(literals):
            return f"{function}({', '.join(arguments)})"
        parameters, default = self.instance.conversion.parameters, literals[1] if literals[1:] else None
        parameters.setdefault(
            key[2], _PARAMETER.sub(lambda found: parameters.get(found[1], ""), default[2] if default else "")
        )
        self.remark(f"`{function}` now reads the flow's parameter `{shorten(key[2])}`, and is null if that is blank")
        return f'nullif("${{{key[2]}}}", "")'


def _unescaped(found: re.Match[str]) -> str:
    return chr(int(found[1], 16)) if found[1] else found[0]


def _tuple(values: Mapping[str, str]) -> str:
    return f"tuple({', '.join(f'{text} as {quote_name(name)}' for name, text in values.items())})"


def null_of(type_: FieldType) -> str:
    if type_.element:
        return f"nulllist({null_of(type_.element)})"
    if type_.fields:
        return f"(if false then {_tuple({name: null_of(each) for name, each in type_.fields.items()})} else null)"
    return f"{type_.text}(null)"
