from dataclasses import dataclass

from headrace.kernel.ports import write_output
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.settings import TEXT, setting
from headrace.operators.stored import check_connection, check_written_names, database_setting, password_setting
from headrace.values.problems import refuse
from headrace.values.wires import Leaving


@dataclass(frozen=True, kw_only=True)
class TableOutput(Operator):
    entry = Entry(
        "table_output",
        "Table Output",
        "output",
        "database-sync",
        "Keeps a database table equal to a relation, for other programs to read.",
        ("sql", "sqlite", "postgresql", "database", "global", "materialize"),
        takes=("relation",),
    )

    table: str = setting(
        "Global table",
        "A table with a name is global: it outlives Stop, and the next run continues. If blank, it goes at Stop.",
        TEXT,
    )
    database: str = database_setting()
    password_variable: str = password_setting()

    def output_labels(self) -> tuple[str, ...]:
        return ()

    def summary(self) -> str:
        return f"global table {self.table}" if self.table else "local table"

    def check(self, around: Surroundings) -> Stage:
        wire = around.inputs[0]
        check_connection(self.database, self.password_variable)
        check_written_names(self.table, wire.schema)
        if wire.leaving == Leaving.UNMATCHED:
            raise refuse("the rows that leave this relation are not those that entered, so no table equals it", "from")
        return Stage((), write_output)
