"""Real apps to change settings in. To add one, add `NAME.py`, which defines `APP`, and its goals in `NAME.jsonl`."""

from importlib import import_module
from pathlib import Path

from astra.evals.web.apps.app import App

FOLDER = Path(__file__).parent


def goal_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.jsonl"))}


def load_app(name: str) -> type[App]:
    kind: type[App] = import_module(f"{__name__}.{name}").APP
    return kind
