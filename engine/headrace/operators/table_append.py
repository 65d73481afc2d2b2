from dataclasses import dataclass

from headrace.kernel.ports import write_output
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.settings import TEXT, setting
from headrace.operators.stored import check_connection, check_written_names, database_setting, password_setting
from headrace.values.problems import refuse


@dataclass(frozen=True, kw_only=True)
class TableAppend(Operator):
    entry = Entry(
        "table_append",
        "Append to Table",
        "output",
        "database-plus",
        "Adds each row of a stream to a database table, exactly once.",
        ("save stream", "sql", "sqlite", "postgresql", "database", "insert", "archive"),
        takes=("stream",),
    )

    table: str = setting("Table", "It is created if it is not there, and never emptied.", TEXT)
    database: str = database_setting()
    password_variable: str = password_setting()

    def output_labels(self) -> tuple[str, ...]:
        return ()

    def summary(self) -> str:
        return f"add to {self.table}" if self.table else ""

    def check(self, around: Surroundings) -> Stage:
        if not self.table:
            raise refuse("name the table to add to", "table")
        check_connection(self.database, self.password_variable)
        check_written_names(self.table, around.inputs[0].schema)
        return Stage((), write_output)
