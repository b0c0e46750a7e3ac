// The title, how the plan stands, and the switches for the whole page.

import { byId, counted, fill, prose } from "./dom.js";
import { recall, remember } from "./storage.js";

export function showHeader(session) {
  session.watch(
    (now) => [now.latest?.title ?? now.good?.title ?? now.file?.name ?? "pacdsl", now.file?.name, now.unsaved],
    (title, file, unsaved) => {
      document.title = byId("title").textContent = title;
      fill(byId("file"), file).classList.toggle("unsaved", unsaved);
      byId("file").title = unsaved ? "There are unsaved edits" : "";
    },
  );
  session.watch(standing, (state, text) => {
    fill(byId("status"), prose(text)).dataset.state = state;
  });

  const root = document.documentElement;
  root.dataset.theme = recall("localStorage", "theme") ?? "";
  byId("theme").onclick = () => {
    const dark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
    remember("localStorage", "theme", root.dataset.theme);
  };
  byId("show-panel").onclick = ({ target }) => {
    target.ariaPressed = !document.body.classList.toggle("no-panel");
  };
}

function standing({ lost, busy, doing, latest, diagnostics, proposal }) {
  if (lost) return ["lost", "Not connected"];
  if (!latest) return ["busy", doing ? `Building ${doing}` : "Starting the kernel"];
  if (busy) return ["busy", doing ? `Building ${doing}` : "Building"];
  for (const severity of ["error", "warning"]) {
    const found = diagnostics.filter((diagnostic) => diagnostic.severity === severity);
    if (found.length) return [severity, counted(found.length, severity)];
  }
  return ["ok", latest.empty ? "Empty" : proposal ? "Showing the proposal" : "No problems"];
}
