from collections.abc import Mapping
from dataclasses import dataclass

from headrace.operators.input import Input
from headrace.operators.operator import Entry, Operator, Stage, Surroundings
from headrace.operators.settings import SCHEMA, TEXT, setting
from headrace.operators.stored import check_connection, database_setting, password_setting
from headrace.values.problems import refuse
from headrace.values.wires import Leaving, Wire


@dataclass(frozen=True, kw_only=True)
class TableInput(Operator):
    entry = Entry(
        "table_input",
        "Table Input",
        "input",
        "database-import",
        "Loads a file or a database table as a relation when the flow starts, for a Join to look rows up in.",
        ("reference data", "lookup", "sql", "sqlite", "postgresql", "database", "csv", "static"),
        inputs=(0, 0),
    )

    file: str = setting("File", "A CSV, JSON Lines or Parquet file, from the flow's folder.", TEXT)
    table: str = setting("Table", "A table or view to read, in place of a file.", TEXT, when={"file": ("",)})
    database: str = database_setting(when={"file": ("",)})
    password_variable: str = password_setting(when={"file": ("",)})
    schema: Mapping[str, str] = setting(
        "Fields", "The name and type of each column to read.", SCHEMA, tab="Edit Schema"
    )

    def summary(self) -> str:
        return self.file or self.table

    def check(self, around: Surroundings) -> Stage:
        if not (self.file or self.table):
            raise refuse("name a file or a table to read", "file")
        check_connection(self.database, self.password_variable)
        stream = Input(schema=self.schema).check(around)
        # Rows leave where a restart finds that the data has changed.
        return Stage((Wire(stream.outputs[0].schema, relation=True, leaving=Leaving.ANY_ORDER),), stream.build)
