const { window, workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = async () => {
  const command = workspace.getConfiguration("pacdsl").get("path");
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "pac" }));
  client = new LanguageClient("pacdsl", "pacdsl", { command, args: ["lsp"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    window.showErrorMessage(`"${command} lsp" didn't start. Install pacdsl, or give its path in the setting pacdsl.path.`);
  }
};

exports.deactivate = () => (client?.isRunning() ? client.stop() : undefined);
