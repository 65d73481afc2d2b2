from scripts.reference import pages


def test_the_reference_pages_match_the_declarations():
    stale = [path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text]
    assert stale == [], "run scripts/reference.py"
