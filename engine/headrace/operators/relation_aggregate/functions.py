"""The aggregate functions of one operator over a relation, each with the cheapest holder that is exact for it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from headrace.expressions.aggregates import Use
from headrace.expressions.scope import Fields
from headrace.expressions.summaries import Arguments, Summaries, is_reversible
from headrace.kernel.code import Code, Value
from headrace.kernel.site import Site
from headrace.operators.relation_aggregate.holders import AnyOrder, Holder, InOrder, Lasting, Reversible
from headrace.values.wires import Leaving


@dataclass(frozen=True)
class _Share:
    state: str
    uses: Mapping[str, Use]
    arguments: Arguments
    summaries: Summaries


def _holder_for(use: Use, leaving: Leaving) -> type[Holder]:
    if use.lasting:
        return Lasting
    if leaving == Leaving.NEVER:
        return Holder
    if is_reversible(use):
        return Reversible
    return InOrder if leaving == Leaving.IN_ORDER else AnyOrder


class GroupFunctions:
    def __init__(self, site: Site, uses: Mapping[str, Use], leaving: Leaving) -> None:
        self._site = site
        self._shares = []
        for holder in dict.fromkeys(_holder_for(use, leaving) for use in uses.values()):
            held = {key: use for key, use in uses.items() if _holder_for(use, leaving) is holder}
            arguments = Arguments(site.module, held)
            summaries = Summaries(site.module, site.node, held, arguments, reversible=holder is Reversible)
            state = site.state(holder.__name__, holder(arguments.record, summaries.blank))
            self._shares.append(_Share(state, held, arguments, summaries))

    def store_arguments(self, code: Code, fields: Fields) -> None:
        for share in self._shares:
            share.arguments.store(code, fields, f"{share.state}.arguments")

    def on_each(self, method: str, *parameters: str) -> Callable[..., None]:
        """A function that calls a method of every holder."""
        code = self._site.code()
        for share in self._shares:
            code.line(f"{share.state}.{method}({', '.join(parameters)})")
        return code.define(*parameters)

    def results(self, code: Code, group: str, members: str) -> dict[str, Value]:
        results: dict[str, Value] = {}
        for share in self._shares:
            size = "-1" if any(use.lasting for use in share.uses.values()) else members
            results |= share.summaries.results(code, code.let(f"{share.state}.read({group})"), share.uses, size)
        return results
