"""Reads wishes.txt, and grades the ranker on it."""

import re
from pathlib import Path

from astra.tools.browser.finding.ranking import Ranker, certain
from astra.tools.browser.finding.settings import Setting, Value
from astra.tools.browser.finding.spots import Route, Spot
from astra.tools.browser.finding.wishes import read_wish

GLOSSES = {"Deutsch": "German", "Español": "Spanish", "Français": "French"}


def setting(line):
    section, label, value, options, help = [*(part.strip() for part in line.split("|")), "", ""][:5]
    listed = [Value(label=option, gloss=GLOSSES.get(option, "")) for option in options.split("; ") if option]
    kind = "choice" if listed else "toggle" if value in ("on", "off") else "number" if value.isdigit() else "text"
    spot, route = Spot(role=kind, label=label, section=section), Route(start="https://example.com/settings")
    return Setting(
        kind=kind, label=label, spot=spot, route=route, value=value, options=listed, section=section, help=help
    )


def graded():
    """For each wish: its kind, its text, the fits, and `done`, `listed`, `missed` or `wrong`."""
    for app in (Path(__file__).parent / "wishes.txt").read_text(encoding="utf-8").split("\n== ")[1:]:
        settings = [setting(line) for line in app.splitlines() if " |" in line]
        for kind, text, name, value in re.findall(
            r"^(plain|vague|absent): (.*?)(?: -> (.*?)(?: = (.*))?)?$", app, re.M
        ):
            fits = Ranker(read_wish(text)).rank(settings)
            right = [fit for fit in fits[:5] if name in (fit.setting.label, fit.setting.name)]
            if sure := certain(fits):
                grade = "done" if sure in right and value in ("", sure.value) else "wrong"
            else:
                grade = "listed" if right else "missed"
            yield kind, text, fits, grade
