"""Where a flow keeps its state and its tables, and whether the user has agreed to those places."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

lazy from platformdirs import user_config_path

from headrace.connectors.sql_addresses import Address
from headrace.flow.plan import Plan
from headrace.operators.table_append import TableAppend
from headrace.operators.table_input import TableInput
from headrace.operators.table_output import TableOutput
from headrace.values.files import unwritable
from headrace.values.problems import HeadraceError

TableNode = TableOutput | TableAppend | TableInput
STATE_FILES = ("headrace.checkpoint", "headrace.journal", "headrace.lock")


class NeedsFreshStart(HeadraceError):
    """What was saved cannot be continued. Nothing has been discarded: a fresh start would."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.add_note("To discard the state and empty the flow's global tables, pass fresh=True.")


class NeedsAgreement(HeadraceError):
    def __init__(self, places: Sequence[str]) -> None:
        super().__init__(f"this flow reaches outside its own folder, to {', '.join(places)}")
        self.add_note("If you trust it, pass allow_outside=True.")
        self.places = places


@dataclass(frozen=True)
class Keeping:
    """What the user has chosen."""

    state: Path | None = None  # by default a flow with a global table has one beside it, and others have none
    fresh: bool = False  # discard the state, and empty the global tables
    allow_outside: bool = False


def table_nodes(plan: Plan) -> dict[str, TableNode]:
    operators = {name: plan.nodes[name].operator for name in plan.stages}
    return {name: operator for name, operator in operators.items() if isinstance(operator, TableNode)}


class Home:
    """A flow's folder, and the places that are named from it."""

    def __init__(self, plan: Plan) -> None:
        self.nodes = table_nodes(plan)
        self._file = Path(plan.flow.file).absolute() if plan.flow.file else None
        self.folder = (self._file.parent if self._file else Path()).resolve()

    def _beside(self, suffix: str) -> str:
        if not self._file:
            raise HeadraceError("save the flow first: its tables and its state are kept beside it")
        return self._file.stem.removesuffix(".flow") + suffix

    def state_folder(self) -> Path | None:
        lasting = any(node.table and not isinstance(node, TableInput) for node in self.nodes.values())
        return self.folder / self._beside(".state") if lasting else None

    def address(self, node: TableNode) -> Address | None:
        """None for a file's rows, and for a local table that names no database."""
        if not (node.table or node.database):
            return None
        return Address.of(node.database or self._beside(".sqlite"), self.folder, node.password_variable)

    def table_name(self, name: str) -> str:
        """A local table's is the same in each run, so that the next takes over one that a crash has left."""
        return self.nodes[name].table or f"headrace_local_{_digest(self._file, name)[:12]}"

    def places_outside(self, keeping: Keeping) -> list[str]:
        """Files that the flow would write, with links followed, and servers that it would connect to."""
        state = None if keeping.state else self.state_folder()
        places = [Address((state / name).resolve()) for name in STATE_FILES] if state else []
        for node in self.nodes.values():
            if (address := self.address(node)) and (address.url or not isinstance(node, TableInput)):
                places.append(address)
        outside = (place for place in places if not (place.file and place.file.is_relative_to(self.folder)))
        return list(dict.fromkeys(map(str, outside)))

    def require_agreement(self, places: Sequence[str]) -> None:
        if unagreed := [place for place in places if not self._agreement(place).exists()]:
            raise NeedsAgreement(unagreed)

    def remember_agreement(self, places: Sequence[str]) -> None:
        """For this flow's file and each of those places, among the user's own settings."""
        for place in places if self._file else ():
            agreement = self._agreement(place)
            try:
                agreement.parent.mkdir(0o700, parents=True, exist_ok=True)
                agreement.write_text(f"{self._file}\n{place}\n", encoding="utf-8")
            except OSError as error:
                raise unwritable(agreement, error) from None

    def _agreement(self, place: str) -> Path:
        return user_config_path("headrace") / "agreed" / _digest(self._file, place)


def _digest(file: Path | None, name: str) -> str:
    return hashlib.sha256(repr((str(file), name)).encode()).hexdigest()
