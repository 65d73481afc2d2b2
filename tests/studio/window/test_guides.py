from headrace.samples import sample
from tests.studio.flows import pick, settle, wait_until


def follow(hands, cards):
    """How many rows the steps give."""
    session, arrivals = hands.window.session, []
    session.arrived.connect(arrivals.append)
    for card in cards:
        hands.click(hands.scrolled_to(card.do))
        settle(session)
    assert not any(each.rejections for each in arrivals)
    return sum(len(each.rows) for each in arrivals)


def promised(name):
    return sum(len(rows) for step in sample(name).guide.steps for rows in step.expect.values())


def test_the_first_step_starts_the_run_over(studio):
    hands = studio()
    hands.window.load_sample(sample("AggregateByTime"))
    cards = hands.window.panes.guide.cards
    assert follow(hands, cards) == follow(hands, cards) == promised("AggregateByTime")


def test_a_step_runs_its_own_sample_in_place_of_another(studio):
    hands = studio()
    hands.window.load_sample(sample("AggregateByTuple"), run=True)
    hands.window.load_sample(sample("AggregateByDim"))
    assert follow(hands, hands.window.panes.guide.cards) == promised("AggregateByDim")


def test_saved_state_is_discarded_only_with_leave(studio):
    hands = studio()
    hands.window.load_sample(sample("StockTrades"), run=True)
    first, *rest = hands.window.panes.guide.cards
    assert follow(hands, [first, *rest]) == promised("StockTrades")
    hands.press("F9")
    with hands.answering("Cancel"):
        assert follow(hands, [first]) == 0
    assert hands.window.session.continues
    with hands.answering("Start Fresh"):
        rows = follow(hands, [first])
    assert rows + follow(hands, rest) == promised("StockTrades")


def test_playing_the_data_again_offers_a_fresh_start(studio):
    hands = studio()
    hands.window.load_sample(sample("StockTrades"))
    session, counts = hands.window.session, []
    for answers in (), ("Start Fresh",):
        with hands.answering(*answers):
            hands.click("Play the sample's data, or follow the steps")
        wait_until(lambda: session.ended)
        settle(session)
        counts.append(dict(session.counts))
    assert counts[0] == counts[1]
    assert counts[0]["Trades", 1]


def test_a_continued_run_says_that_a_relations_contents_lack_earlier_rows(studio):
    hands = studio()
    hands.window.load_sample(sample("StockTrades"), run=True)
    follow(hands, hands.window.panes.guide.cards[:1])
    output = hands.window.panes.output
    pick(output.streams, "History")
    pick(output.view, "Contents")
    assert output.summary.text() == "1 row"
    hands.press("F9")
    hands.command("Run")
    assert (output.summary.isVisible(), "before this run" in output.summary.text()) == (True, True)


def test_the_gallery_runs_a_sample_with_a_global_table_from_the_start_each_time(studio):
    hands = studio()
    for _ in range(2):
        hands.window.load_sample(sample("StockTrades"), run=True)
        assert follow(hands, hands.window.panes.guide.cards) == promised("StockTrades")
