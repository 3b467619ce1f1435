// Works out the command that starts the server, and whether it can be run. Nothing here needs VS Code.

import { execFile } from "node:child_process";
import { homedir } from "node:os";
import { basename, resolve } from "node:path";
import { promisify } from "node:util";

export interface ServerCommand {
  command: string;
  args: string[];
  options: { cwd?: string };
}

const PATIENCE_MS = 20_000;

/** The command for the settings `path` and `arguments`, in a workspace whose first folder is `folder`. */
export function serverCommand(path: string, args: readonly string[], folder?: string): ServerCommand {
  const program = (path.trim() || "flowexpr")
    .replace(/^~(?=[/\\])/, () => homedir())
    .replace("${workspaceFolder}", () => folder ?? ".");
  const isName = basename(program) === program;
  return {
    command: isName ? program : resolve(folder ?? "", program),
    args: ["lsp", ...args],
    options: { cwd: folder },
  };
}

/** Says why the server would not start, if so. The client library would only report a lost connection. */
export async function obstacle({ command, args, options }: ServerCommand): Promise<string | undefined> {
  try {
    // The server ends as soon as its input does, so this run tries the options too.
    const trial = promisify(execFile)(command, args, { ...options, timeout: PATIENCE_MS });
    trial.child.stdin?.end();
    await trial;
    return undefined;
  } catch (error) {
    const { code, stderr, killed } = error as { code?: string | number; stderr?: string; killed?: boolean };
    if (code === "ENOENT") {
      const place = basename(command) === command ? " on your PATH" : "";
      return `There is no program "${command}"${place}. Install flowexpr, or give its path in the setting flowexpr.path.`;
    }
    const cause = killed ? "it did not answer" : stderr?.trim().split("\n")[0] || `it failed with ${code}`;
    return `"${[command, ...args].join(" ")}" could not start: ${cause}`;
  }
}
