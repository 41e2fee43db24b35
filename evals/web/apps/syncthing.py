"""Syncthing: one address for everything, with settings in tabbed dialogs behind a menu and folded panels."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import BrowserContext, Page

from astra.evals.web.apps.app import LOGIN, PASSWORD, App, Snapshot
from astra.evals.web.apps.processes import bare_environment, from_conda_forge, run, serving

PHONE = "MFZWI3D-BONSGYC-YLTMRWG-C43ENR5-QXGZDMM-FZWI3DP-BONSGYY-LTMRWAD"
# With no address to listen on or report to, a feature that is switched back on still has nobody to contact.
OPTIONS = """
<options>
  <listenAddress/> <globalAnnounceServer/> <stunServer/> <urURL/> <releasesURL/> <crashReportingURL/>
  <globalAnnounceEnabled>false</globalAnnounceEnabled>
  <localAnnounceEnabled>false</localAnnounceEnabled>
  <relaysEnabled>false</relaysEnabled>
  <natEnabled>false</natEnabled>
  <crashReportingEnabled>false</crashReportingEnabled>
  <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
  <urAccepted>-1</urAccepted>
  <urSeen>3</urSeen>
  <setLowPriority>false</setLowPriority>
</options>
"""
FOLDER = """
<folder id="{id}" label="{label}" path="~/{label}" type="sendreceive" rescanIntervalS="3600" fsWatcherEnabled="true">
  <minDiskFree unit="%">1</minDiskFree>
  <versioning><cleanupIntervalS>3600</cleanupIntervalS></versioning>
</folder>
"""
# Choosing a kind of versioning stores its defaults too.
VERSIONING_DEFAULTS = {("cleanoutDays", "0"), ("keep", "5"), ("maxAge", "31536000")}


class Syncthing(App):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.seed, self.home = folder / "seed", folder / "home"
        self._server = ExitStack()

    @contextmanager
    def serve(self) -> Iterator[None]:
        self.program = from_conda_forge("syncthing", "2.0.15") / "syncthing"
        account = [f"--gui-user={LOGIN}", f"--gui-password={PASSWORD}"]
        command: list[str | Path] = [self.program, "generate", "--home", self.seed, "--no-port-probing", *account]
        run(command, env=bare_environment(self.folder))
        self._write_config()
        run(command, env=bare_environment(self.folder))  # spells out the defaults, as the first save would
        with self._server:
            yield

    def _write_config(self) -> None:
        config = ElementTree.parse(self.seed / "config.xml")
        root = config.getroot()
        (this,), (address,), (options,) = root.findall("device"), root.findall("gui/address"), root.findall("options")
        this.set("name", "Laptop")
        address.text = f"127.0.0.1:{self.port}"
        root.remove(options)
        root.append(ElementTree.fromstring(OPTIONS))
        ElementTree.SubElement(root, "device", id=PHONE, name="Phone")
        for label in ("Documents", "Photos"):
            root.append(ElementTree.fromstring(FOLDER.format(id=label.lower(), label=label)))
        config.write(self.seed / "config.xml")

    def reset(self) -> None:
        """Start afresh, since a goal may have left the server stopped, on another port or with another password."""
        self._server.close()
        shutil.rmtree(self.home, ignore_errors=True)
        shutil.copytree(self.seed, self.home)
        command: list[str | Path] = [self.program, "serve", "--home", self.home, "--no-browser", "--no-upgrade"]
        self._server.enter_context(serving(command, self.port, self.folder, env=bare_environment(self.home)))

    def sign_in(self, page: Page) -> None:
        page.goto(self.start_url)
        page.fill("#user", LOGIN)
        page.fill("#password", PASSWORD)
        page.press("#password", "Enter")
        page.get_by_text("Photos").first.wait_for()

    def snapshot(self, browser: BrowserContext) -> Snapshot:
        names = {device.get("id", ""): "this" for device in ElementTree.parse(self.seed / "config.xml").iter("device")}
        config = ElementTree.parse(self.home / "config.xml").getroot()
        ignores = {f"ignores.{path.parent.name}": path.read_text().strip() for path in self.home.glob("*/.stignore")}
        values = _values(config, "", names | {PHONE: "phone", "": "new"}) | ignores
        return {key: value for key, value in values.items() if value}


def _values(element: ElementTree.Element, prefix: str, names: dict[str, str]) -> Snapshot:
    """Attributes and texts by their path, such as `folder.photos.paused`. `names` stand in for device ids."""
    values: Snapshot = {prefix + name: value for name, value in element.items()}
    for child in element:
        if (child.get("key"), child.get("val")) in VERSIONING_DEFAULTS:
            continue
        key = prefix + child.tag
        if (identity := child.get("id", child.get("key"))) is not None:
            key += f".{names.get(identity, identity)}"
        values[key] = f"{values.get(key, '')} {child.text or ''}".strip()  # a list repeats its tag
        values |= _values(child, f"{key}.", names)
    return values


APP = Syncthing
