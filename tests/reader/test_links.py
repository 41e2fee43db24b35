import pytest

from astra.links import find_links, name_from_link


@pytest.mark.parametrize(
    ("text", "links"),
    [
        ("see https://lotus.example/book?day=5.", ["https://lotus.example/book?day=5"]),
        ("(www.lotus.kitchen)", ["https://www.lotus.kitchen"]),
        ("lotus.co.uk, or thai.it/menu!", ["https://lotus.co.uk", "https://thai.it/menu"]),
        ("is it lotus.com?", ["https://lotus.com"]),
        ("127.0.0.1:8030/book and localhost:8031", ["http://127.0.0.1:8030/book", "http://localhost:8031"]),
        ("http://[::1]:8030/", ["http://[::1]:8030/"]),
        ("https://a.example/Lotus_(Soho) twice https://a.example/Lotus_(Soho)", ["https://a.example/Lotus_(Soho)"]),
        ("mia.co@lotus.com or mia@mail.lotus.co.uk", []),
        ("ok.in at 7.30, fri/sat, 7.30pm/8pm", []),
        ("http://[broken and http://a.example:port", []),
    ],
)
def test_finds_links(text, links):
    assert find_links(text) == links


def test_a_label_tells_venues_apart_and_hides_credentials():
    assert name_from_link("https://mia:secret@www.lotus.example/book?x=1") == "lotus.example"
    assert name_from_link("http://127.0.0.1:8030/") != name_from_link("http://127.0.0.1:8031/")
    assert name_from_link("https://tables.example/r/thai-orchid") == "tables.example/thai-orchid"
