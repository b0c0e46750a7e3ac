import { Report, Server } from "./backends.js";
import { showBanner } from "./banner.js";
import { showCards } from "./cards.js";
import { byId, toast } from "./dom.js";
import { showDownloads } from "./downloads.js";
import { showHeader } from "./header.js";
import { showParameters } from "./parameters.js";
import { showResults } from "./results.js";
import { Session } from "./session.js";
import { showSource } from "./source.js";
import { showTimeline } from "./timeline.js";
import { showModel } from "./viewport.js";

const answers = JSON.parse(byId("answers").textContent);
const start = new URLSearchParams(location.hash.slice(1));
const backend = answers ? new Report(answers) : new Server(start.get("key"));
const session = new Session(backend, (error) => toast(error.message, backend.live ? "error" : ""));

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
  showSource,
  showTimeline,
  showBanner,
  showCards,
  showModel,
];
for (const show of parts) show(session);
session.update({});
session.start();
