"""Checks the code after the network: how often the training chats end right when their labels stand in for it."""

from collections import Counter
from dataclasses import asdict

import click

from astra.evals.reader import labelled
from astra.evals.reader.corpora import Row
from astra.evals.reader.grading import grade
from astra.evals.reader.play import Player, play_labels


def endings(chat: labelled.Chat) -> list[Row]:
    return [asdict(ending) | {"party_size": ending.party} for ending in chat.endings if ending.status != "none"]


def cards(player: Player) -> list[Row]:
    return [
        {"status": plan.status, "venue": plan.venue, "start": plan.start, "party_size": plan.party}
        for plan in player.plans
        if plan.carded
    ]


@click.command()
@click.option("--misses", is_flag=True, help="Name each chat that came out wrong.")
def main(misses: bool) -> None:
    tally: Counter[str] = Counter()
    for chat in labelled.all_chats():
        found = cards(play_labels(chat))
        tally += (graded := grade(endings(chat), found))
        if misses and not graded["chats right"]:
            click.echo(f"{chat.name}: {[' '.join(map(str, card.values())) for card in found]}")
    click.echo(f"{tally['plans right']} of {tally['plans']} plans end right, with {tally['extra cards']} extra cards.")


if __name__ == "__main__":
    main()
