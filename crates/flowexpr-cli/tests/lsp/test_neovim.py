"""The manual's set-up for Neovim, run headless where Neovim 0.11 or later is on `PATH`."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from editor import ROOT

SESSION = """
vim.cmd.edit("file.yaml")
assert(vim.wait(10000, function() return #vim.diagnostic.get(0) > 0 end), "no diagnostics came")
local client, fault = vim.lsp.get_clients({ name = "flowexpr" })[1], vim.diagnostic.get(0)[1]
local seen = { fault = vim.api.nvim_buf_get_text(0, fault.lnum, fault.col, fault.end_lnum, fault.end_col, {})[1] }

vim.api.nvim_win_set_cursor(0, { fault.lnum + 1, fault.col })
vim.lsp.buf.code_action({ apply = true })
assert(vim.wait(10000, function() return #vim.diagnostic.get(0) == 0 end), "the fix did not mend it")
seen.line = vim.api.nvim_get_current_line()

local function ask(method)
  return client:request_sync("textDocument/" .. method, vim.lsp.util.make_position_params(0, "utf-16"), 10000).result
end
seen.offered = vim.tbl_map(function(item) return item.label end, ask("completion"))
seen.hover = ask("hover").contents.value
vim.lsp.buf.definition()
assert(vim.wait(10000, function() return vim.fn.line(".") == 3 end), "it did not go to the definition")
io.stdout:write(vim.json.encode(seen))
"""


def has_neovim() -> bool:
    probe = ["nvim", "--clean", "--headless", "+if has('nvim-0.11') | quit | else | cquit | endif"]
    return bool(shutil.which("nvim")) and subprocess.run(probe, check=False, timeout=30).returncode == 0


@pytest.mark.skipif(not has_neovim(), reason="Neovim 0.11 or later is not on PATH")
def test_the_manuals_setup(server: str, tmp_path: Path) -> None:
    setup = re.search("```lua\n(.*?)```", (ROOT / "docs/editors.md").read_text(), re.DOTALL)[1]
    (tmp_path / "session.lua").write_text(setup + SESSION)
    workflow = 'flow: 1\r\nsteps:\r\n- id: rate\r\n- id: page\r\n  text: "😀 {{ steps.rtae.status }}"\r\n'
    (tmp_path / "file.yaml").write_bytes(workflow.encode())
    path = f"{Path(server).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "XDG_STATE_HOME": str(tmp_path)}
    command = ["nvim", "--clean", "-n", "-l", "session.lua"]
    ended = subprocess.run(
        command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False, timeout=60
    )
    assert ended.returncode == 0, ended.stderr
    assert json.loads(ended.stdout) == {
        "fault": "rtae",
        "line": '  text: "😀 {{ steps.rate.status }}"',
        "offered": ["rate"],
        "hover": "```text\nstep rate: {status: enum[completed, skipped], output: json}\n```",
    }
