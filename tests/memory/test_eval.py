import json

from click.testing import CliRunner

from astra.runners.cli import astra


def evaluate(*arguments):
    done = CliRunner().invoke(astra, ["eval", "memory", *arguments], catch_exceptions=False)
    return done.exit_code, json.loads(done.stdout)


def test_recall_is_the_share_of_evidence_that_is_found(tmp_path):
    turns = [{"speaker": "Ann", "dia_id": "D1:1", "text": "Look!", "blip_caption": "a red kayak"}]
    questions = [
        {"question": "What colour is Ann's kayak?", "evidence": ["D1:1; D9:9"], "category": 4},
        {"question": "Not scored", "evidence": ["D9:9"], "category": 5},
    ]
    talk = {"session_1": turns, "session_1_date_time": "2:05 pm on 9 June, 2024"}
    (tmp_path / "locomo.json").write_text(json.dumps([{"conversation": talk, "qa": questions}]))
    status, figures = evaluate("recall", "--locomo", "locomo.json")
    assert (status, figures["questions"], figures["recall_at_10"]) == (1, 1, 0.5)


def test_filing_counts_a_fact_only_under_its_own_person(tmp_path):
    chat = {
        "id": "one",
        "tz": "UTC",
        "messages": [{"at": "2027-03-01T18:00", "from": "Mia", "text": "I'm allergic to sesame"}],
        "facts": [{"person": "Mia", "keyword": "sesame"}],
        "not_facts": [{"person": "Tom", "keyword": "sesame"}],
    }
    (tmp_path / "chats.jsonl").write_text(json.dumps(chat))
    status, figures = evaluate("filing", "--chats", "chats.jsonl")
    assert (status, figures["facts_filed"], figures["not_facts_filed"]) == (0, 1, 0)
