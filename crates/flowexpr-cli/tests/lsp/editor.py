"""What a user does in an editor, in the protocol's terms. A `‸` in a text is the caret."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path

from lsprotocol import types
from pytest_lsp import LanguageClient

ROOT = Path(__file__).resolve().parents[4]


def position(before: str) -> types.Position:
    lines = re.split("\r\n|\r|\n", before)
    return types.Position(len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2)


class Editor:
    """It shows one file at a time."""

    def __init__(self, client: LanguageClient, folder: Path) -> None:
        self.client, self.folder = client, folder

    async def open(self, marked: str, name: str = "file.yaml", uri: str | None = None) -> Sequence[types.Diagnostic]:
        self.file = types.TextDocumentIdentifier(uri or (self.folder / name).as_uri())
        self.text, self.caret, self.version = marked.replace("‸", ""), position(marked.partition("‸")[0]), 1
        item = types.TextDocumentItem(self.file.uri, Path(name).suffix[1:], self.version, self.text)
        self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        return await self.diagnostics()

    async def diagnostics(self) -> Sequence[types.Diagnostic]:
        await asyncio.wait_for(self.client.wait_for_notification(types.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS), 10)
        return list(self.client.diagnostics[self.file.uri])

    def offset(self, place: types.Position) -> int:
        return next(at for at in range(len(self.text) + 1) if position(self.text[:at]) == place)

    def under(self, span: types.Range) -> str:
        return self.text[self.offset(span.start) : self.offset(span.end)]

    async def apply(self, edit: types.TextEdit) -> Sequence[types.Diagnostic]:
        before = self.text[: self.offset(edit.range.start)] + edit.new_text
        self.text, self.caret = before + self.text[self.offset(edit.range.end) :], position(before)
        self.version += 1
        file = types.VersionedTextDocumentIdentifier(self.version, self.file.uri)
        change = types.TextDocumentContentChangePartial(edit.range, edit.new_text)
        self.client.text_document_did_change(types.DidChangeTextDocumentParams(file, [change]))
        return await self.diagnostics()

    async def type(self, text: str) -> Sequence[types.Diagnostic]:
        return await self.apply(types.TextEdit(types.Range(self.caret, self.caret), text))

    async def complete(self) -> dict[str, types.CompletionItem]:
        items = await self.client.text_document_completion_async(types.CompletionParams(self.file, self.caret))
        return {item.label: item for item in items or []}

    async def hover(self) -> types.Hover | None:
        return await self.client.text_document_hover_async(types.HoverParams(self.file, self.caret))

    async def definition(self) -> types.Location | None:
        return await self.client.text_document_definition_async(types.DefinitionParams(self.file, self.caret))

    async def fixes(self, diagnostic: types.Diagnostic) -> Sequence[types.CodeAction]:
        params = types.CodeActionParams(self.file, diagnostic.range, types.CodeActionContext([diagnostic]))
        return await self.client.text_document_code_action_async(params)
