"""The coordinator's tools for its own alarms and to-dos."""

from pydantic import validate_call

from astra.agents.secretary.coordinator.citing import Result, cited, record
from astra.agents.secretary.turn import TURN
from astra.commands import alarm_at
from astra.intents import AddTodo, CancelAlarm, FinishTodo
from astra.schedule import duties
from astra.wording import describe_start


def list_alarms() -> Result:
    """List all that Astra will wake up for here: your alarms, by id, and the reminders that code has set."""
    draft = TURN.get().draft
    coming = sorted(duties(draft), key=lambda duty: duty.at)
    return {"alarms": [f"{describe_start(duty.at, draft.wall)}: {duty.what}" for duty in coming]}


@validate_call
def set_alarm(message: int, when: str, note: str, aloud: bool) -> Result:
    """Set a reminder that someone asked for, or wake yourself later to look at something again.

    Args:
        message: The number of the new message that gives cause for it.
        when: In plain English, on the chat's own clocks: "friday 5pm", "in 2 hours". Never convert it.
        note: If aloud, the words to post. Otherwise what your later self needs to know.
        aloud: True to post the note at that time, when a message to Astra asks for it; Astra confirms it itself.
            False to be woken with the note, which nobody else sees.
    """
    alarm = alarm_at(when, cited(message).at.astimezone(TURN.get().draft.zone), note, aloud)
    return record(alarm, message) | list_alarms()


@validate_call
def cancel_alarm(message: int, alarm: str) -> Result:
    """Cancel one of your alarms.

    Args:
        message: The number of the new message that makes it needless.
        alarm: Its id, such as "r1".
    """
    return record(CancelAlarm(alarm), message)


@validate_call
def add_todo(message: int, text: str) -> Result:
    """Note something to keep in mind on later turns. The list is yours alone, and wakes nobody.

    Args:
        message: The number of the new message behind it.
        text: One sentence that will make sense without the chat.
    """
    return record(AddTodo(text), message)


@validate_call
def finish_todo(message: int, todo: str) -> Result:
    """Strike off a to-do that is done or no longer matters.

    Args:
        message: The number of the new message that shows it.
        todo: Its id, such as "t2".
    """
    return record(FinishTodo(todo), message)


SCHEDULE_TOOLS = (set_alarm, list_alarms, cancel_alarm, add_todo, finish_todo)
