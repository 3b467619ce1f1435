"""An editor at the real server, which `cargo build` has built."""

import asyncio
import os
from collections.abc import AsyncIterator
from pathlib import Path

import pytest
import pytest_lsp
from editor import ROOT, Editor
from lsprotocol import types
from pytest_lsp import ClientServerConfig, LanguageClient

SERVER = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "debug/flowexpr"


@pytest.fixture
def server() -> str:
    return str(SERVER)


def make_client() -> LanguageClient:
    client = pytest_lsp.make_test_lsp_client()
    client.registrations = []
    client.feature(types.CLIENT_REGISTER_CAPABILITY)(lambda params: client.registrations.extend(params.registrations))
    return client


@pytest_lsp.fixture(config=ClientServerConfig(server_command=[str(SERVER), "lsp"], client_factory=make_client))
async def client(lsp_client: LanguageClient) -> AsyncIterator[None]:
    capabilities = pytest_lsp.client_capabilities("visual-studio-code")
    await lsp_client.initialize_session(types.InitializeParams(capabilities=capabilities))
    yield
    await asyncio.wait_for(lsp_client.shutdown_session(), 10)


@pytest.fixture
def editor(client: LanguageClient, tmp_path: Path) -> Editor:
    return Editor(client, tmp_path)
