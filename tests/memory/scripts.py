"""Scripted answers for memory's agents. They prove wiring, never judgment."""

import re

from tests.gemini import text

NO_QUESTIONS = text({"questions": []})
NO_CHANGE = text({"documents": []})


def prompt_of(request):
    return "\n".join(part["text"] for content in request["contents"] for part in content["parts"])


def number_of(request, words):
    return int(re.search(rf"#(\d+) [^\n]*{re.escape(words)}", prompt_of(request))[1])


def draft(person="Mia"):
    return text({"documents": [{"person": person, "facts": []}]})


def edit(person, action, cites, **fields):
    return {"person": person, "action": action, "sources": cites, "why": "They said so."} | fields


def edits(*wanted):
    """A source given as words stands for the number of the message that holds them."""

    def answer(request):
        def numbered(one):
            return one | {"sources": [n if isinstance(n, int) else number_of(request, n) for n in one["sources"]]}

        return text({"edits": [numbered(one) for one in wanted]})

    return answer


def digest(words, cites):
    return lambda request: text({"points": [{"text": words, "sources": [number_of(request, cites)], "importance": 3}]})
