"""`flowexpr lsp`, through a real client."""

import json
import shutil

import pytest
from editor import ROOT, Editor
from lsprotocol import types

HEAD = 'flow: 1\ninputs: {level: "enum[low, high]", max-age: "int"}\nsteps:\n  - id: rate\n  - id: page\n'
# An example, a name in it with what leads up to that, and a slip for the name.
FORMATS = [
    ("flow/triage.yaml", "when: steps.", "rate", "rtae"),
    ("lemonade/benchmark.json", ">= ${inputs.", "min_tps", "min_tsp"),
    ("algal/refund.algal.json", '"div", ["get", "', "price", "prcie"),
    ("lwir/release-notes.json", '"when": "{{ steps.', "review", "reveiw"),
    ("pyconveyor/invoices.yaml", "condition: steps.", "extract", "extarct"),
    ("host/pipelines/release.yaml", "and tasks.", "build", "biuld"),
]


@pytest.mark.parametrize(("example", "lead", "name", "slip"), FORMATS)
async def test_a_slip_is_found_and_mended(editor: Editor, example: str, lead: str, name: str, slip: str) -> None:
    shutil.copytree(ROOT / "examples", editor.folder, dirs_exist_ok=True)
    sound = (editor.folder / example).read_text()
    [fault] = await editor.open(sound.replace(lead + name, lead + slip, 1), example)
    assert editor.under(fault.range).strip('"') == slip
    assert name in fault.message

    [fix] = await editor.fixes(fault)
    assert fix.title == f"Change to `{name}`"
    assert await editor.apply(*fix.edit.changes[editor.file.uri]) == []
    assert editor.text == sound


@pytest.mark.parametrize(("example", "lead", "name"), [row[:3] for row in FORMATS])
async def test_a_line_that_is_cut_short_is_completed(editor: Editor, example: str, lead: str, name: str) -> None:
    shutil.copytree(ROOT / "examples", editor.folder, dirs_exist_ok=True)
    before, _, after = (editor.folder / example).read_text().partition(lead + name)
    [fault] = await editor.open(f"{before}{lead}‸{after[after.index(chr(10)) :]}", example)
    assert fault.severity == types.DiagnosticSeverity.Error
    assert name in await editor.complete()


async def test_typing_a_value_from_its_first_key(editor: Editor) -> None:
    assert await editor.open(HEAD + "    text: ‸\n  - id: last\n") == []
    assert [fault.code for fault in await editor.type('"{{ ')] == ["syntax"]
    assert list(await editor.complete())[:2] == ["inputs", "steps"]
    await editor.type("steps.")
    assert {label: item.kind for label, item in (await editor.complete()).items()} == {
        "rate": types.CompletionItemKind.Reference
    }
    await editor.type("rate.status == '")
    await editor.apply((await editor.complete())["skipped"].text_edit)
    await editor.type(" |")
    offered = await editor.complete()
    assert "upper case" in offered["upper"].documentation.value
    assert "sum" not in offered
    assert await editor.type(' lower }}"') == []
    assert "\"{{ steps.rate.status == 'skipped' | lower }}\"" in editor.text


@pytest.mark.parametrize("start", ["", "\ufeff"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
async def test_positions_count_utf16(editor: Editor, start: str, line_end: str) -> None:
    text = start + HEAD + '    é😀: "😀😀 \\u00e9 {{ steps.ra‸te.status }} 😀 {{ inputs.levle }}"\n'
    [fault] = await editor.open(text.replace("\n", line_end))
    assert (editor.under(fault.range), fault.range.start) == ("levle", types.Position(5, 59))
    assert editor.under((await editor.hover()).range) == "rate"
    assert (await editor.definition()).range == types.Range(types.Position(3, 8), types.Position(3, 12))
    [fix] = await editor.fixes(fault)
    assert await editor.apply(*fix.edit.changes[editor.file.uri]) == []


async def test_a_safe_fix_is_preferred(editor: Editor) -> None:
    [fault] = await editor.open(HEAD + "    when: inputs.level == 'low' && inputs['max-age'] > 1\n")
    [fix] = await editor.fixes(fault)
    assert (fix.title, fix.is_preferred) == ("Change to `and`", True)
    assert await editor.apply(*fix.edit.changes[editor.file.uri]) == []


async def test_a_key_that_needs_brackets_gets_them(editor: Editor) -> None:
    await editor.open(HEAD + "    when: inputs.m‸ > 1\n")
    item = (await editor.complete())["max-age"]
    assert item.filter_text.startswith(editor.under(item.text_edit.range))
    assert await editor.apply(item.text_edit) == []
    assert "inputs['max-age'] > 1" in editor.text


async def test_hover_gives_a_type_or_documentation(editor: Editor) -> None:
    await editor.open(HEAD + "    when: inputs.le‸vel == 'low'\n")
    assert (await editor.hover()).contents.value == "```text\nlevel: enum[low, high]\n```"
    await editor.open(HEAD + "    text: '{{ inputs.level | up‸per }}'\n")
    assert (await editor.hover()).contents.value.startswith("```text\nupper: string -> string\n```\n\n")


async def test_users_text_stays_text(editor: Editor) -> None:
    declaration = json.dumps({"a": {"enum": ["\n````\n[x](y)"]}})
    await editor.open(f"flow: 1\ninputs: {declaration}\nsteps: []\noutputs: '{{{{ inputs.‸a }}}}'\n")
    assert (await editor.hover()).contents.value == "`````text\na: enum[\n````\n[x](y)]\n`````"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("compose.yaml", "services:\n  web: {image: '{{ ‸"),
        ("package.json", '{"name": "{{ ‸ }}"}'),
        ("broken.json", '{"name": ‸'),
        ("notes.md", HEAD + "    when: nothing.‸"),
        ("empty.json", ""),
        ("compose.yaml", "services: {}\n‸"),
    ],
)
async def test_other_files_get_no_noise(editor: Editor, name: str, text: str) -> None:
    assert await editor.open(text, name) == []
    assert (await editor.complete(), await editor.hover(), await editor.definition()) == ({}, None, None)


async def test_a_workflow_that_breaks_beyond_recognition_stays_one(editor: Editor) -> None:
    assert await editor.open("steps:\n- {name: a, type: io,fn: 'a:b'}\n- {name: b, type: io,fn: 'a:b', ‸}\n") == []
    assert [fault.code for fault in await editor.type('condition: "steps.')] == ["syntax"]
    assert list(await editor.complete()) == ["a"]


async def test_the_nearest_profile_is_followed(editor: Editor) -> None:
    profile = editor.folder / "a b é/flowexpr.toml"
    (profile.parent / "deep").mkdir(parents=True)
    faults = await editor.open(HEAD + "    text: '{{ region | acme.‸slug }}'\n", "a b é/deep/file.yaml")
    assert [fault.code for fault in faults] == ["unknown_name", "unknown_function"]
    [watch] = editor.client.registrations
    assert {"globPattern": "**/flowexpr.toml"} in watch.register_options["watchers"]

    async def save(text: str) -> list[str]:
        profile.write_text(text)
        event = types.FileEvent(profile.as_uri(), types.FileChangeType.Changed)
        editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
        return [fault.code for fault in await editor.diagnostics()]

    slug = '[filters."acme.slug"]\ninput = "string"\nreturns = "string"\ndoc = "A *slug*"\n'
    assert await save(slug) == ["unknown_name"]
    assert (await editor.complete())["acme.slug"].documentation.value == r"A \*slug\*"
    assert await save(slug + '[roots]\nregion = "string"\n') == []
    assert await save("[rots]") == await save("[rots]") == []
    [complaint] = editor.client.messages
    assert "rots" in complaint.message and complaint.message.endswith("flowexpr.toml:1:2")

    await save(slug)
    await save("[rots]")
    assert editor.client.messages == [complaint, complaint]

    profile.unlink()
    assert [fault.code for fault in await editor.type("")] == ["unknown_name", "unknown_function"]


async def test_closing_clears_the_diagnostics(editor: Editor) -> None:
    assert len(await editor.open(HEAD + "    when: inputs.‸\n")) == 1
    editor.client.text_document_did_close(types.DidCloseTextDocumentParams(editor.file))
    assert (await editor.diagnostics(), await editor.complete()) == ([], {})


@pytest.mark.parametrize("uri", ["untitled:One", "file:///%ff%00.yaml", "file:///a%00/b.yaml", "no uri", "file://"])
async def test_any_uri_is_served(editor: Editor, uri: str) -> None:
    assert len(await editor.open(HEAD + "    when: steps.‸\n", uri=uri)) == 1
    assert list(await editor.complete()) == ["rate"]


async def test_a_position_past_the_end_is_the_end(editor: Editor) -> None:
    await editor.open(HEAD + "    when: steps.")
    for caret in [types.Position(5, 2**31 - 1), types.Position(2**31 - 1, 0)]:
        editor.caret = caret
        assert list(await editor.complete()) == ["rate"]


@pytest.mark.parametrize("host", ["localhost", "laptop", "wsl.localhost/Ubuntu", "wsl%24/Ubuntu"])
async def test_a_uri_with_a_host_keeps_its_profile(editor: Editor, host: str) -> None:
    (editor.folder / "flowexpr.toml").write_text('[roots]\nregion = "string"\n')
    uri = (editor.folder / "file.yaml").as_uri().replace("file://", f"file://{host}")
    assert await editor.open(HEAD + "    text: '{{ region }}'\n", uri=uri) == []


@pytest.mark.parametrize(
    ("marked", "label", "expected"),
    [
        ("    when: inputs.level == 'l‸o\n      w'\n", "low", "    when: inputs.level == 'low'\n"),
        ("    when: inputs.level == 'lo\n      w‸'\n", "low", "    when: inputs.level == 'low'\n"),
    ],
)
async def test_a_completion_stays_on_its_line(editor: Editor, marked: str, label: str, expected: str) -> None:
    await editor.open(HEAD + marked)
    item = (await editor.complete())[label]
    assert item.text_edit.range.start.line == item.text_edit.range.end.line == editor.caret.line
    for edit in sorted([item.text_edit, *item.additional_text_edits], key=lambda edit: edit.range.start, reverse=True):
        await editor.apply(edit)
    assert editor.text == HEAD + expected


async def test_a_workflow_is_written_from_nothing(editor: Editor) -> None:
    async def choose(key: str) -> None:
        await editor.apply((await editor.complete())[key].text_edit)

    assert await editor.open("") == []
    await choose("flow")
    for typed, key in [("\nst", "steps"), ("\n  - ", "id"), ("greet\n    ", "run")]:
        await editor.type(typed)
        await choose(key)
    assert await editor.type("echo hi") == []
    assert editor.text == "flow: 2\nsteps: \n  - id: greet\n    run: echo hi"


async def test_a_scenario_is_held_against_its_workflow(editor: Editor) -> None:
    (editor.folder / "triage.yaml").write_text(HEAD)
    start = "workflow: triage.yaml\nresults: {rate: {output: 1}, page: {output: 2}}\n"
    sound = start + "inputs: {level: low, max-age: 3}\n"
    assert await editor.open(sound, "a.scenario.yaml") == []
    for old, new, underlined, said in [
        ("level", "levle", "levle", "did you mean `level`?"),
        (": low", ": lowest", "level", "is refused"),
        ("rate", "rtae", "rtae", "did you mean `rate`?"),
        ("triage", "absent", "workflow", "there is no file"),
    ]:
        [fault] = await editor.open(sound.replace(old, new), "a.scenario.yaml")
        assert editor.under(fault.range) == underlined
        assert said in fault.message
    await editor.open(start + "inputs:\n  level: low\n  ‸", "a.scenario.yaml")
    assert list(await editor.complete()) == ["max-age"]


@pytest.mark.parametrize(
    ("name", "start"),
    [
        (".github/workflows/ci.yml", "on: push\njobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n"),
        (".github/actions/a/action.yml", "name: a\ndescription: b\nruns:\n  using: composite\n  steps:\n"),
    ],
)
async def test_githubs_files_are_checked_and_completed(editor: Editor, name: str, start: str) -> None:
    assert await editor.open(start + "    - run: make\n      shell: bash\n      ‸", name) == []
    await editor.apply((await editor.complete())["if"].text_edit)
    [fault] = await editor.type("gihtub.ref")
    assert editor.under(fault.range) == "gihtub"


async def test_a_github_workflow_knows_the_files_of_its_repository(editor: Editor) -> None:
    folder = editor.folder / ".github/workflows"
    folder.mkdir(parents=True)
    (folder / "build.yml").write_text("on: {workflow_call: {outputs: {file: {value: a}}}}")
    jobs = "  a: {uses: ./.github/workflows/build.yml}\n  b:\n    uses: o/r/b.yml@v1\n    needs: a\n"
    [fault] = await editor.open(f"on: push\njobs:\n{jobs}    if: needs.a.outputs.f‸", ".github/workflows/ci.yml")
    assert (fault.code, editor.under(fault.range)) == ("undeclared", "f")
    assert list(await editor.complete()) == ["file"]


async def test_a_new_file_among_githubs_workflows_is_offered_their_keys(editor: Editor) -> None:
    await editor.open("‸", ".github/workflows/new.yml")
    offered = await editor.complete()
    assert "jobs" in offered
    assert "flow" not in offered
