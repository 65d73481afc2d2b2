import pytest

from headrace_studio.document.document import Document
from headrace_studio.properties.view import PropertiesView
from tests.studio.flows import shown


@pytest.fixture
def view(qtbot):
    return shown(qtbot, PropertiesView())


@pytest.fixture
def opened(view):
    def open_(flow, *selection):
        document = Document(flow)
        view.set_document(document)
        document.select(selection)
        return document

    return open_


@pytest.fixture
def editor(view):
    """Of a setting of the selected node, with its tab in front."""

    def find(name):
        tab, form = next((tab, form) for tab, form in view.page.forms.items() if name in form.editors)
        view.page.tabs.choose(tab)
        return form.editors[name]

    return find
