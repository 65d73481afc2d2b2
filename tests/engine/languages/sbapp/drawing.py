"""Writes small StreamBase modules."""

from xml.sax.saxutils import escape, quoteattr


def tag(name_, *children, **attributes):
    spelled = "".join(
        f" {key.replace('_', '-').strip('-')}={quoteattr(str(value))}" for key, value in attributes.items()
    )
    return f"<{name_}{spelled}>{''.join(children)}</{name_}>\n"


def params(**values):
    """A list is numbered."""
    flat = {}
    for key, value in values.items():
        flat |= {f"{key}.{n}": each for n, each in enumerate(value)} if isinstance(value, list) else {key: value}
    return "".join(tag("param", name=key.replace("_", "-"), value=value) for key, value in flat.items())


def at(x, y):
    return tag("param", name="gui:x", value=x) + tag("param", name="gui:y", value=y)


def described(text):
    return tag("property", name="description", value=text)


def fields(text):
    return "".join(tag("field", name=name, type=type_) for name, type_ in map(str.split, filter(None, text.split(","))))


def stream(name, text, *children):
    return tag("stream", tag("schema", fields(text)), *children, name=name)


def output(name, *children, **attributes):
    return tag("output-stream", *children, name=name, **attributes)


def wires(inputs, outputs):
    sides = {"input": inputs.split(), "output": outputs.split()}
    return "".join(tag(side, port=n, stream=each) for side, names in sides.items() for n, each in enumerate(names, 1))


def box(name, type_, inputs, outputs, *children, **values):
    return tag("box", wires(inputs, outputs), params(**values), *children, name=name, type=type_)


def item(name, selection, *children, **attributes):
    return tag("item", *children, name=name, selection=selection, **attributes)


def row(kind, field, text=""):
    return tag(kind, escape(text), field=field)


def targets(*items, name="", **computed):
    rows = (row("set" if name else "include", field, text) for field, text in computed.items())
    return tag("target-list", *items, tag("expressions", *rows), **({"name": name} if name else {}))


def table(name, text, key, *children, **attributes):
    index = tag("primary-index", tag("field", name=key), type="btree")
    declared = tag("table-schema", tag("schema", fields(text)), index)
    return tag("data", declared, *children, name=name, type="querytable", **attributes)


def query(name, inputs, outputs, *children, **values):
    return box(name, "query", inputs, outputs, tag("dataref", id="querytable", name="T"), *children, **values)


def reference(name, file, *children):
    return tag("module-reference", params(file=file), *children, name=name)


def module(*elements):
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<modify version="7.7">\n<add>\n{"".join(elements)}</add></modify>'
