"""Chromium's own chrome://settings: nested pages of shadow DOM, where a change takes effect at once."""

from contextlib import AbstractContextManager, nullcontext

from playwright.sync_api import BrowserContext, Page

from astra.evals.web.apps.app import App, Snapshot

# The Preferences file is written up to ten seconds late and omits defaults, so ask the service that writes it.
READ_PREFERENCES = """async kinds => {
  const {sendWithPromise} = await import("chrome://resources/js/cr.js");
  const values = Object.fromEntries((await chrome.settingsPrivate.getAllPrefs()).map(pref => [pref.key, pref.value]));
  values.zoom = await chrome.settingsPrivate.getDefaultZoom();
  for (const kind of kinds) {
    values[`sites.${kind}`] = (await sendWithPromise("getDefaultValueForContentType", kind)).setting;
  }
  return values;
}"""
PRELOADING = "net.network_prediction_options"
PERMISSIONS = [  # Chromium exits on a name that it does not know
    *("ads", "multiple-automatic-downloads", "background-sync", "clipboard", "images", "javascript", "location"),
    *("media-stream-camera", "media-stream-mic", "notifications", "popups", "sensors", "sound", "usb-devices"),
]


class Chromium(App):
    """Each goal has a new profile, so there is nothing to serve, reset or sign in to."""

    @property
    def start_url(self) -> str:
        return "chrome://settings/"

    def serve(self) -> AbstractContextManager[None]:
        return nullcontext()

    def reset(self) -> None:
        pass

    def sign_in(self, page: Page) -> None:
        pass

    def snapshot(self, browser: BrowserContext) -> Snapshot:
        with browser.new_page() as page:
            page.goto(f"{self.start_url}appearance")
            values: Snapshot = page.evaluate(READ_PREFERENCES, PERMISSIONS)
            values["mode"] = page.locator("#colorSchemeModeSelect option:checked").inner_text().strip()
        # Merely opening the Performance page renames the default from 1 to 0.
        if values[PRELOADING] == 1:
            values[PRELOADING] = 0
        values.pop("privacy_guide.viewed", None)
        return values


APP = Chromium
