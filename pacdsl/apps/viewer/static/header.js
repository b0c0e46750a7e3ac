// The title, how the plan stands, and the switches for the whole page.

import { byId, counted, fill, prose } from "./dom.js";

export function showHeader(session) {
  session.watch(
    (now) => [now.latest?.title ?? now.good?.title ?? now.source?.name ?? "pacdsl", now.source?.name],
    (title, file) => {
      document.title = byId("title").textContent = title;
      fill(byId("file"), file);
    },
  );
  session.watch(standing, (state, text) => {
    fill(byId("status"), prose(text)).dataset.state = state;
  });

  const root = document.documentElement;
  byId("theme").onclick = () => {
    const dark = root.dataset.theme
      ? root.dataset.theme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    root.dataset.theme = dark ? "light" : "dark";
  };
  byId("show-source").onclick = ({ target }) => {
    target.ariaPressed = !document.body.classList.toggle("no-source");
  };
}

function standing({ lost, busy, doing, latest }) {
  if (lost) return ["lost", "Not connected"];
  if (!latest) return ["busy", doing ? `Building ${doing}` : "Starting the kernel"];
  if (busy) return ["busy", doing ? `Building ${doing}` : "Building"];
  for (const severity of ["error", "warning"]) {
    const found = latest.diagnostics.filter((each) => each.severity === severity);
    if (found.length) return [severity, counted(found.length, severity)];
  }
  return ["ok", "No problems"];
}
