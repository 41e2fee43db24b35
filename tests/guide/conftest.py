from contextlib import nullcontext

import pytest
import pytest_asyncio

from astra.agents.guide.guide import Guide
from astra.agents.services import open_services
from astra.evals.web.settings_site import serve_settings_site
from astra.settings import Settings
from astra.tools.browser.session import open_profile


@pytest.fixture
def site():
    with serve_settings_site() as site:
        yield site


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser(tmp_path_factory):
    settings = Settings(_env_file=None, model="local", tz="Europe/London", home=tmp_path_factory.mktemp("home"))
    async with open_profile(settings, ["127.0.0.1", "localhost"], headed=False) as browser:
        yield browser


@pytest.fixture
def shared_browser(browser, monkeypatch):
    """Starting a browser costs more than a search, so a module's tests take turns in one."""
    monkeypatch.setattr("astra.agents.guide.guide.open_owners_browser", lambda *_, **__: nullcontext(browser))


@pytest_asyncio.fixture(loop_scope="module")
async def guide(settings, shared_browser):
    async with open_services(settings, throwaway=True) as services, Guide(services) as guide:
        yield guide


@pytest_asyncio.fixture(loop_scope="module")
async def model_guide(gemini, shared_browser):
    async with open_services(Settings(), throwaway=True) as services, Guide(services) as guide:
        yield guide


def writes(site):
    return [request for request in site.requests if not request.startswith("GET") or "logout" in request]
