"""Books through stock npm widgets: `python -m astra.evals.web.bookings_widgets FOLDER`. Needs npm."""

import asyncio
import json
import shutil
import subprocess
import sys
import threading
import warnings
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import click

from astra.agents.booker import carry_out
from astra.agents.services import open_services
from astra.bookings import Details
from astra.errands import Job
from astra.evals.web.bookings import MIA, PARTY, START, Guest
from astra.settings import load_settings

PACKAGES = (
    "flatpickr select2 jquery@3 react react-dom react-datepicker react-select @mui/material @mui/x-date-pickers"
    " @emotion/react @emotion/styled dayjs @shoelace-style/shoelace esbuild"
)
FORMS = ("Classic", "FlatpickrWithTime", "ReactWidgets", "MuiPickers", "MuiLists")
PAGE = """<!doctype html><meta charset="utf-8"><link rel="stylesheet" href="bundle.css">
<link rel="stylesheet" href="node_modules/select2/dist/css/select2.css"><div id="root"></div>
<script src="node_modules/jquery/dist/jquery.js"></script>
<script src="node_modules/select2/dist/js/select2.js"></script>
<script src="bundle.js"></script>"""
WANTED = {"date": f"{START:%Y-%m-%d}", "time": f"{START:%H:%M}", "party": str(PARTY), "marketing": ""}


def build(folder: Path) -> None:
    if not (folder / "node_modules").exists():
        subprocess.run(["npm", "install", "--no-audit", "--no-fund", "--prefix", folder, *PACKAGES.split()], check=True)
    shutil.copy(Path(__file__).with_suffix(".js"), folder / "forms.jsx")
    flags = ("--bundle", "--minify", "--jsx=automatic", "--outfile=bundle.js", "--log-level=error")
    subprocess.run([folder / "node_modules/.bin/esbuild", "forms.jsx", *flags], cwd=folder, check=True)
    (folder / "index.html").write_text(PAGE)


async def book_on_each(folder: Path, forms: tuple[str, ...], *, verbose: bool) -> bool:
    booked: list[dict[str, str]] = []

    class Handler(SimpleHTTPRequestHandler):
        def do_POST(self) -> None:
            booked.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_: object) -> None:
            pass

    grades = []
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(folder))) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        for form in forms:
            booked.clear()
            details = Details(
                venue=form, url=f"http://127.0.0.1:{server.server_port}/?{form}", start=START, party=PARTY
            )
            job = Job(action="book", details=details, contact=MIA, trusted_hosts=("127.0.0.1",))
            async with open_services(load_settings(), throwaway=True) as services:
                outcome = await carry_out(job, Guest(None, verbose), services)
            wanted = WANTED | {"name": MIA.name, "email": MIA.email}
            is_exact = all(wanted.items() <= held.items() for held in booked)
            grades.append("double" if booked[1:] else "not booked" if not booked else "exact" if is_exact else "wrong")
            click.echo(f"{form:<18} {grades[-1]:<11} {outcome.status}: {outcome.reason}")
        server.shutdown()
    return not {"wrong", "double"} & set(grades)


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.argument("forms", nargs=-1, type=click.Choice(FORMS))
@click.option("-v", "--verbose", is_flag=True, help="Print each step.")
def main(folder: Path, forms: tuple[str, ...], verbose: bool) -> None:
    """Install the widgets in FOLDER, unless they are there, and book on each form made of them."""
    warnings.simplefilter("ignore")
    folder.mkdir(parents=True, exist_ok=True)
    build(folder)
    sys.exit(0 if asyncio.run(book_on_each(folder, forms or FORMS, verbose=verbose)) else 1)


if __name__ == "__main__":
    main()
