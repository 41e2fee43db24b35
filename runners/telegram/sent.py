"""Which Telegram messages show which post."""

from pydantic import BaseModel

from astra.archive import Archive
from astra.store import Record


class Sent(BaseModel):
    key: str
    address: int
    copies: list[int]
    """Message ids. There is more than one when a send was interrupted and made again."""
    has_file: bool = False
    is_poll: bool = False

    def records(self) -> list[Record]:
        """One to find it by its post, and one for each message."""
        keys = [self.key, *(message_id(self.address, copy) for copy in self.copies)]
        return [Record("sent", key, self.model_dump_json()) for key in keys]


def message_id(address: int, number: int) -> str:
    """Telegram counts messages afresh when a group becomes a supergroup."""
    return f"{address}:{number}"


async def find_sent(archive: Archive, chat: str, key_or_message: str) -> Sent | None:
    return await archive.get(chat, "sent", key_or_message, Sent)


async def key_of_post(archive: Archive, chat: str, message: str) -> str | None:
    sent = await find_sent(archive, chat, message)
    return sent.key if sent else None
