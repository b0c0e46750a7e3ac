// Says so, over the model, whenever what is drawn isn't the good result of the plan as it stands.

import { button, byId, el, fillOrHide, prose } from "./dom.js";

export function showBanner(session) {
  session.watch(
    (now) => [now.lost, now.latest, now.stale, now.showFailure],
    (lost, latest, stale) => {
      byId("viewport").classList.toggle("stale", stale || Boolean(lost));
      const error = latest?.diagnostics.find((found) => found.severity === "error");
      if (lost) return say("Not connected", `${lost}. Is \`pacdsl view\` still running?`);
      if (!error) return fillOrHide(byId("banner"));
      const where = error.here ? `Line ${error.line}: ` : "";
      say(stale ? "Out of date" : "The plan has errors", where + error.message, action(session));
    },
  );
}

function say(headline, message, offer) {
  fillOrHide(byId("banner"), el("b", {}, headline), el("span", {}, prose(message)), offer);
}

function action(session) {
  const { latest, good, stale } = session;
  const failed = latest.moments?.find((moment) => moment.failed);
  const showGood = () => {
    session.choose(null);
    session.update({ showFailure: false });
  };
  if (!stale) return good && button("Show the last good model", showGood);
  if (failed) return button("Show that step", () => session.choose(failed.id));
  return (
    latest.layers?.length && button("Show what was built", () => session.update({ showFailure: true, face: null }))
  );
}
