"""Steps that follow a person's written instructions."""

from astra.agents.web_errand.setting.changing import read_back, save, set_value
from astra.agents.web_errand.setting.quest import Quest, Step, Steps
from astra.agents.web_errand.setting.schemas import Change, Verdict
from astra.agents.web_errand.setting.walking import take
from astra.tools.browser.finding.doors import is_dangerous, same_site
from astra.tools.browser.finding.instructions import address_in
from astra.tools.browser.finding.saving import is_save_button
from astra.tools.browser.finding.settings import Setting, fitting_value, holds, setting_of
from astra.tools.browser.finding.spots import MENU_ROLES, Hop, Route, Spot, public_address


def follow(quest: Quest) -> Steps[Verdict | None]:
    route, before, unsaved = Route(start=quest.start), quest.page, None
    made: list[Change] = []
    opened: Setting | None = None  # the dropdown that the last step clicked
    picked_blindly = False
    for number, words in enumerate(quest.instructions, 1):
        quest.tell(f"{number}. {words}")
        stuck = f"I stopped at step {number} ({words}):"
        if url := address_in(words):
            if not same_site(url, quest.start) or (yield Step("visit", value=url)):
                return Verdict(result="failed", reason=f"{stuck} that is another site, or it did not open.")
            route = Route(start=public_address(url))
            continue
        yield Step("seek", value=words)
        if not quest.control:
            yield Step("wait")
            yield Step("seek", value=words)
        if not (control := quest.control) or not quest.binding:
            return Verdict(result="needs_person", reason=f"{stuck} nothing on the page clearly fits it.")
        if is_dangerous(control) or control.secret:
            return Verdict(result="needs_person", reason=f"{stuck} “{control.label}” is for you to do yourself.")
        page, setting = quest.page, setting_of(control, quest.page, route)
        value = setting and quest.binding.value is not None and fitting_value(setting, quest.binding.value)
        if setting and isinstance(value, str):
            fault = None
            if not holds(setting, value, page):
                before, unsaved = page, setting
                made.append(Change(setting=setting, value=value))
                fault = yield from set_value(quest, setting, value)
        elif opened and control.role in ("option", *MENU_ROLES):
            quest.may_write, quest.wrote = True, False
            if control.label != opened.value:
                before, unsaved = page, opened
                made.append(Change(setting=opened, value=control.label))
            fault = yield Step("click", Spot.of(control, page))
        else:
            quest.may_write = True
            picked_blindly |= control.role == "option"
            hop = Hop(spot=Spot.of(control, page))
            fault = yield from take(quest, hop)
            if is_save_button(control):
                unsaved = None
            elif not fault and quest.page.fingerprint == page.fingerprint and not quest.wrote and not control.chosen:
                fault = None if control.href == page.url else "nothing happened"
            elif not control.is_field:
                moved = public_address(quest.page.url) if quest.page.url != page.url else ""
                route = route.then(hop.model_copy(update={"url": moved}))
        if fault:
            return Verdict(result="failed", reason=f"{stuck} {fault}.")
        opened = setting if control.role == "combobox" and not isinstance(value, str) else None
    if unsaved:
        yield from save(quest, unsaved, before)
    if picked_blindly and not made:
        return Verdict(
            result="needs_person", reason="I took every step, but cannot read back what I picked: please check."
        )
    quest.choices = made
    yield from read_back(quest, made, before)
    return None
