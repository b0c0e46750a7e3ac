import { showAsking } from "./asking.js";
import { Report, Server } from "./backends.js";
import { showBanner } from "./banner.js";
import { showCards } from "./cards.js";
import { byId, toast } from "./dom.js";
import { showDownloads } from "./downloads.js";
import { Draft } from "./draft.js";
import { showEditor } from "./editor.js";
import { showHeader } from "./header.js";
import { showPanels } from "./panels.js";
import { showParameters } from "./parameters.js";
import { showResults } from "./results.js";
import { Session } from "./session.js";
import { showSheets } from "./sheets.js";
import { showTimeline } from "./timeline.js";
import { showModel } from "./viewport.js";

const answers = JSON.parse(byId("answers").textContent);
const start = new URLSearchParams(location.hash.slice(1));
const backend = answers ? new Report(answers) : new Server(start.get("key"));
const session = new Session(backend, (error) => toast(error.message, backend.live ? "error" : ""));
const draft = new Draft(session, (name) =>
  toast(
    `This page and ${name} changed the same lines. Both versions are in the editor: keep what you want.`,
    "warning",
  ),
);

for (const [name, literal] of start) if (name.startsWith("p.")) session.values.set(name.slice(2), literal);
// Those values are only a start: after a save and a reload, they would hide the saved ones.
if (backend.live)
  history.replaceState(null, "", start.has("key") ? `#${new URLSearchParams({ key: start.get("key") })}` : "/");

document.body.classList.toggle("report", !backend.live);
const parts = [
  showHeader,
  showDownloads,
  showParameters,
  showResults,
  showPanels,
  showEditor,
  showAsking,
  showTimeline,
  showBanner,
  showCards,
  showModel,
  showSheets,
];
for (const show of parts) show(session, draft);
session.update({});
session.follow(() => draft.refresh());
