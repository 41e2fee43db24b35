"""An errand's progress through one leg: start, record the intent, ask, end. Each is one edit of the chat."""

from dataclasses import dataclass
from datetime import timedelta

from astra.bookings import Contact, Outcome
from astra.chats import Chat, Edit
from astra.diets import booking_notes
from astra.errands import Errand, HaltedError, Job, Question
from astra.plans import Plan
from astra.results import contact_for, record_outcome

MOST_LEGS = 3
ANSWER_WITHIN = timedelta(minutes=10)


@dataclass(frozen=True)
class Leg:
    errand: str
    number: int

    def find(self, chat: Chat) -> tuple[Plan, Errand]:
        """Raises HaltedError if the errand has been dropped, or another leg has taken it over."""
        for plan in chat.plans:
            if plan.errand and (plan.errand.id, plan.errand.leg) == (self.errand, self.number):
                return plan, plan.errand
        raise HaltedError


def begin(edit: Edit, errand_id: str) -> tuple[Leg, Job] | None:
    """Start the errand, or start it again after a leg was cut short. None if there is nothing left to do."""
    plan = next((plan for plan in edit.chat.plans if plan.errand and plan.errand.id == errand_id), None)
    if plan is None or (errand := plan.errand) is None:
        return None
    if errand.state == "committing":
        record_outcome(edit, plan, Outcome(status="unknown"))
        return None
    if errand.leg >= MOST_LEGS:
        record_outcome(edit, plan, Outcome(status="failed", reason="I was interrupted each time that I tried."))
        return None
    move = errand.move
    held = plan.booking(move.booking) if move.action != "book" else None
    errand.state, errand.leg, errand.question, errand.answer = "running", errand.leg + 1, None, None
    errand.contact = held.contact if held and held.contact.name else contact_for(edit, errand.booker)
    job = Job(
        action=move.action,
        details=move.details,
        contact=errand.contact,
        held=held.details if held else None,
        reference=held.reference if held else None,
        manage_url=held.manage_url if held else None,
        notes=None if move.action == "cancel" else booking_notes(edit.chat, plan),
    )
    return Leg(errand.id, errand.leg), job


def commit(edit: Edit, leg: Leg) -> bool:
    """Record that the venue is about to be reached. False while unread messages might still change the plan."""
    _, errand = leg.find(edit.chat)
    if errand.state != "committing" and not edit.has_heard_all:
        return False
    errand.state = "committing"
    return True


def ask(edit: Edit, leg: Leg, question: Question) -> None:
    plan, errand = leg.find(edit.chat)
    if spare := errand.spare.pop(question.about, None):
        errand.answer = spare
        return
    errand.question, errand.answer = question, None
    text = f"{errand.move.details.venue}: {question.text}"
    if question.about in ("email", "phone") and not (errand.contact.email or errand.contact.phone):
        text += " Send your mail address and phone number together, and I will not ask again. They go to venues only."
    edit.say("decision", text, plan, private_to=errand.booker, until=edit.now + ANSWER_WITHIN)


def contact_in(text: str) -> Contact:
    email = Question(about="email", text="").pick_answer(text)
    return Contact(email=email, phone=Question(about="phone", text="").pick_answer(text.replace(email or "", "")))


def waiting_for(chat: Chat, member: str) -> list[Plan]:
    """The plans whose errands wait for this member's answer."""
    asking = (plan for plan in chat.plans if plan.errand and plan.errand.question and not plan.errand.unwanted)
    return [plan for plan in asking if plan.errand and plan.errand.booker == member]


def answer(edit: Edit, member: str, text: str, plan_id: str | None = None) -> bool:
    """Give the words to the errand that waits for them, if they can be its answer. They stay out of the history."""
    errand = next((plan.errand for plan in waiting_for(edit.chat, member) if plan_id in (None, plan.id)), None)
    if errand is None or errand.question is None or (value := errand.question.pick_answer(text)) is None:
        return False
    about = errand.question.about
    if about not in ("code", "other"):
        booker = edit.chat.members[member]
        part = {"name": f"{errand.contact.name} {value}"} if about == "last name" else {about: value}
        given = contact_in(text).model_dump(exclude_none=True) | part
        booker.contact = booker.contact.model_copy(update=given)
        errand.contact = errand.contact.model_copy(update=given)
        errand.spare = {part: words for part, words in given.items() if part not in (about, "name")}
    errand.question, errand.answer = None, value
    return True


def take_answer(edit: Edit, leg: Leg) -> str | None:
    """Stop waiting, and return the answer if one has come."""
    _, errand = leg.find(edit.chat)
    value, errand.question, errand.answer = errand.answer, None, None
    return value


def end(edit: Edit, leg: Leg, outcome: Outcome) -> None:
    plan, _ = leg.find(edit.chat)
    record_outcome(edit, plan, outcome)
