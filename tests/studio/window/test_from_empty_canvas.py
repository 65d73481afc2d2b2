"""The main job, by mouse and keyboard alone: draw a two-dimension aggregate, run it, and type trades."""

from PySide6.QtWidgets import QApplication, QLineEdit, QTableView, QWidget

from headrace.flow.file import load_flow
from tests.studio.flows import cells, settle

SCHEMA = [("seqnum", "int"), ("symbol", "string", "12"), ("price", "double"), ("time", "timestamp")]
FUNCTIONS = {
    "numberShares": "count()",
    "averagePricePerShare": "avg(price)",
    "lowerBoundTimeWindow": 'openval("TimeDim")',
    "upperBoundTimeWindow": 'closeval("TimeDim")',
    "firstSeqnum": "firstval(seqnum)",
    "lastSeqnum": "lastval(seqnum)",
}
TIMES = [1, 11, 21, 31, 41, 61, 119, 121, 150, 151]


def fill(user, *texts):
    """Type over one field after another."""
    for index, text in enumerate(texts):
        user.press(*["Tab"] * bool(index), "Ctrl+A")
        user.type(text)
        if QApplication.activePopupWidget():
            user.press("Esc")


def place(user, title, name, x, after=None):
    user.drag(user.on_palette(title), user.spot(x, 0))
    user.click("General tab")
    user.click(user.widget("Name", QLineEdit))
    fill(user, name)
    user.press("Return")
    if after:
        user.drag(user.outlet(after), user.inlet(name))


def add_dimension(user, name, kind, amounts):
    user.click("Add to Dimensions")
    user.come_back()
    dialog = QApplication.activeModalWidget()
    fill(user, name)
    user.press("Tab")
    user.type(kind)
    for setting, amount in amounts.items():
        user.click(dialog.editor(setting).focusProxy())
        fill(user, amount)
    user.click("OK")
    user.come_back()


def draw(user):
    user.click("New Flow")
    user.press("Ctrl+-", "Ctrl+-")
    place(user, "Input", "TradesIn", -440)
    user.click("Edit Schema tab")
    for field in SCHEMA:
        user.click("Add to Fields")
        fill(user, *field)

    place(user, "Aggregate", "Aggregate2Dimensions", -170, after="TradesIn")
    user.click("Dimensions tab")
    add_dimension(user, "CountDim", "tuple", {"advance": "5", "size": "5"})
    add_dimension(user, "TimeDim", "field", {"advance": "60", "offset": "0", "size": "60"})
    user.click("Aggregate Functions tab")
    for function in FUNCTIONS.items():
        user.click("Add to Output fields")
        fill(user, *function)
    user.click("Group Options tab")
    user.click("Add to Group by")
    fill(user, "symbol", "symbol")

    place(user, "Map", "ConvertTimeToSeconds", 110, after="Aggregate2Dimensions")
    user.click("Output Settings tab")
    user.click("Pass All")
    rows = {edit.text(): edit for edit in user.window.panes.properties.findChildren(QLineEdit)}
    for bound in "lowerBoundTimeWindow", "upperBoundTimeWindow":
        user.click(user.scrolled_to(rows[bound]))
        fill(user, bound, f"to_seconds({bound})")
    place(user, "Output", "AvgPricePSOut", 390, after="ConvertTimeToSeconds")


def test_the_averages_appear_after_the_fifth_eighth_and_tenth_trade(studio, tmp_path):
    user = studio()
    draw(user)
    assert user.document.plan.problems == []
    user.click("Run")
    form = user.window.findChild(QWidget, "manual_input")
    table = user.window.findChild(QWidget, "application_output").findChild(QTableView, "output_rows")
    seen = {}
    for number, time in enumerate(TIMES, 1):
        user.click(form.findChild(QLineEdit, "seqnum"))
        fill(user, str(number), "AMAT", str(19 + number), str(time))
        user.click("Send Data")
        settle(user.window.session)
        for row in cells(table):
            seen.setdefault(",".join(row), number)
    assert seen == {"AMAT,5,22,0,60,1,5": 5, "AMAT,2,25.5,60,120,6,7": 8, "AMAT,3,28,120,180,8,10": 10}
    user.press("F9")
    assert not user.window.session.running
    with user.answering(tmp_path / "Averages"):
        user.press("Ctrl+S")
    assert load_flow(tmp_path / "Averages.flow.yaml") == user.flow
