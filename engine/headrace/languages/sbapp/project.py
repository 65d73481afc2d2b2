"""The files of a StreamBase project, and the schemas and constants that each defines or imports."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath

from headrace.expressions.syntax import quote_name
from headrace.languages.sbapp.elements import Element, parse_xml
from headrace.values.files import read_document
from headrace.values.problems import Problem, shorten

MAX_NESTING = 16  # of imports, of modules, and of schemas
_LONGEST_SCHEMA = 100_000
_SUFFIXES = (".sbapp", ".sbint")
_DEFINITIONS = {"schema": "named-schemas", "table-schema": "table-schemas", "constant": "constants"}


@dataclass(frozen=True)
class FieldType:
    text: str  # as a flow spells it
    fields: Mapping[str, FieldType] = field(default_factory=dict)  # of a tuple
    element: FieldType | None = None  # of a list
    depth: int = 0


@dataclass(eq=False)
class AppFile:
    path: Path
    body: Element
    defined: dict[tuple[str, str], tuple[AppFile, Element]] = field(default_factory=dict)  # by tag and name
    remarks: list[Problem] = field(default_factory=list)
    _schemas: dict[Element, dict[str, FieldType]] = field(default_factory=dict)

    def remark(self, element: Element, message: str) -> None:
        self.remarks.append(element.problem(message, warning=True))

    def named_schema(self, name: str, depth: int = 0) -> dict[str, FieldType] | None:
        found = self.defined.get(("schema", name))
        return found and found[0].schema(found[1], depth)

    def schema_of(self, owner: Element, depth: int = 0) -> dict[str, FieldType] | None:
        """That which an element names or holds."""
        if owner.all("schema"):
            return self.schema(owner.one("schema"), depth)
        return self.named_schema(owner["schema"] or owner["value"], depth)

    def schema(self, schema: Element, depth: int = 0) -> dict[str, FieldType]:
        """What cannot be found stays as a name, for the checker to report."""
        if schema not in self._schemas:
            if depth > MAX_NESTING:
                raise schema.refuse(f"this schema holds itself, or is nested more than {MAX_NESTING} deep")
            fields: dict[str, FieldType] = {}
            for parent in schema.declared("parent-schema", "parent-schemas"):
                inherited = self.named_schema(parent["name"], depth + 1)
                fields |= {"*": FieldType(parent["name"])} if inherited is None else inherited
            for each in schema.all("field"):
                if each["type"] == "capture":
                    self.remark(
                        each, f"the capture field `{shorten(each['name'])}` is left out: add the fields it stood for"
                    )
                else:
                    fields[each["name"]] = self._type(each, depth + 1)
            if sum(len(name) + len(each.text) for name, each in fields.items()) > _LONGEST_SCHEMA:
                raise schema.refuse("this schema is too large")
            self._schemas[schema] = fields
        return self._schemas[schema]

    def _type(self, declared: Element, depth: int) -> FieldType:
        kind = declared["type"].lower()
        if kind == "list" and declared.all("element-type"):
            element = self._type(declared.one("element-type"), depth + 1)
            type_ = FieldType(f"list({element.text})", element=element, depth=element.depth + 1)
        elif kind == "tuple" and (fields := self.schema_of(declared, depth)):
            text = ", ".join(f"{quote_name(name)}: {each.text}" for name, each in fields.items())
            type_ = FieldType(f"tuple({text})", fields, depth=1 + max(each.depth for each in fields.values()))
        elif kind == "blob":
            self.remark(declared, f"the blob `{shorten(declared['name'] or 'in a list')}` is now a string")
            return FieldType("string")
        else:
            return FieldType(declared["value"] or kind)
        if type_.depth > MAX_NESTING or len(type_.text) > _LONGEST_SCHEMA:
            raise declared.refuse("this field's type is too large, or nested too deep")
        return type_


class Project:
    def __init__(self) -> None:
        self.files: dict[Path, AppFile] = {}

    def read(self, text: str, file: str, depth: int = 0) -> AppFile:
        root = parse_xml(text, file)
        if root.tag not in ("modify", "application"):
            raise root.refuse(f"this is not a StreamBase module: it starts with `{shorten(root.tag)}`, not `modify`")
        if root.tag == "modify":
            parts = [*(child.children if child.tag == "add" else [child]) for child in root.children]
            root.children, root.params = parts, root.one("add").params
        app = self.files[Path(file).resolve()] = AppFile(Path(file), root)
        for tag, wrapper in _DEFINITIONS.items():
            app.defined |= {(tag, each["name"]): (app, each) for each in root.declared(tag, wrapper)}
        for element in root.all("import", "implements"):
            self._import(app, element, depth)
        return app

    def _import(self, app: AppFile, element: Element, depth: int) -> None:
        if depth >= MAX_NESTING:
            raise element.refuse(f"imports may be nested at most {MAX_NESTING} deep")
        if not (other := self.open(app, element["from"] or element["module-reference"], depth + 1)):
            if element.tag == "import":
                app.remark(element, f"the import `{shorten(element['from'])}` was not found")
            return
        for (tag, name), definition in list(other.defined.items()):
            if element["item"] in ("", name):
                app.defined.setdefault((tag, (element["item"] and element["alias"]) or name), definition)

    def open(self, near: AppFile, name: str, depth: int = 0) -> AppFile | None:
        """By its file's name, or by a dotted name, which starts from some folder above."""
        folder = near.path.resolve().parent
        if name.endswith(_SUFFIXES):
            given = PureWindowsPath(name)
            paths = [folder / given.as_posix(), folder / given.name, folder / "modules" / given.name]
        else:
            stems = (*(root.joinpath(*name.split(".")) for root in _upwards(folder)), folder / name.split(".")[-1])
            paths = [Path(f"{stem}{suffix}") for stem in stems for suffix in _SUFFIXES]
        if not (path := _first_file(paths)):
            return None
        return self.files.get(path.resolve()) or self.read(read_document(path), str(path), depth)


def resource(near: AppFile, name: str) -> Path | None:
    """A CSV file beside the module, or among its project's resources. A path cannot lead anywhere else."""
    folder, name = near.path.resolve().parent, PureWindowsPath(name).name
    folders = (folder, *(above / "resources" for above in _upwards(folder)))
    return _first_file(each / name for each in folders) if name.lower().endswith(".csv") else None


def _first_file(paths: Iterable[Path]) -> Path | None:
    return next(filter(Path.is_file, paths), None)


def _upwards(folder: Path) -> list[Path]:
    return [folder, *folder.parents]
