import socket

import pytest

from astra.agents.services import open_services


@pytest.fixture(autouse=True)
def names_looked_up(monkeypatch):
    """Every name that the browser asks the guard for. Only loopback resolves, so no test can reach another host."""
    from astra.tools.local.encoder import load_encoder

    load_encoder()  # its download is the one thing that may use the network
    names, real = [], socket.getaddrinfo

    def loopback_only(host, *args, **kwargs):
        names.append(host)
        if host not in ("127.0.0.1", "localhost"):
            raise socket.gaierror(socket.EAI_NONAME, "tests resolve loopback only")
        return real(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    return names


@pytest.fixture
async def services(settings):
    async with open_services(settings, throwaway=True) as services:
        yield services
