// Starts `flowexpr lsp` for YAML and JSON files, and starts it anew when its settings change.

import { commands, type ExtensionContext, type LogOutputChannel, window, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

import { obstacle, serverCommand } from "./program.js";

// GitHub's own extension gives workflow files a language of their own.
const LANGUAGES = ["yaml", "json", "github-actions-workflow"];

let client: LanguageClient | undefined;
/** Starts and stops take turns, so that two servers never run at once. */
let lastTurn = Promise.resolve();

export function activate(context: ExtensionContext): Promise<void> {
  const log = window.createOutputChannel("flowexpr", { log: true });
  const restart = () => {
    lastTurn = lastTurn
      .then(stop)
      .then(() => start(log))
      .catch((error: Error) => log.error(error));
    return lastTurn;
  };
  context.subscriptions.push(
    log,
    commands.registerCommand("flowexpr.restart", restart),
    workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("flowexpr") && restart()),
  );
  return restart();
}

export function deactivate(): Promise<void> {
  return lastTurn.then(stop);
}

async function start(log: LogOutputChannel): Promise<void> {
  const settings = workspace.getConfiguration("flowexpr");
  const folder = workspace.workspaceFolders?.[0]?.uri.fsPath;
  const server = serverCommand(settings.get("path", ""), settings.get("arguments", []), folder);
  const problem = await obstacle(server);
  if (problem !== undefined) {
    log.error(problem);
    // The message may stay open for long, and the next start must not wait for that.
    void complain(problem);
    return;
  }
  // Other schemes hold copies, such as the old side of a diff, whose findings would be listed twice.
  const documentSelector = LANGUAGES.flatMap((language) =>
    ["file", "untitled"].map((scheme) => ({ language, scheme })),
  );
  client = new LanguageClient("flowexpr", server, { documentSelector, outputChannel: log });
  await client.start();
}

async function stop(): Promise<void> {
  const stopping = client;
  client = undefined;
  if (stopping?.needsStop()) await stopping.dispose();
}

async function complain(problem: string): Promise<void> {
  const choice = await window.showErrorMessage(problem, "Open Settings", "Try Again");
  if (choice === "Open Settings") await commands.executeCommand("workbench.action.openSettings", "flowexpr.");
  if (choice === "Try Again") await commands.executeCommand("flowexpr.restart");
}
