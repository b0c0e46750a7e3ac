// The tabs beside the model, and the panel of tables.

import { byId, counted, el, fill } from "./dom.js";

export function showPanels(session) {
  const tabs = [...byId("tabs").querySelectorAll("[data-panel]")];
  for (const tab of tabs) tab.onclick = () => session.update({ panel: tab.dataset.panel });
  session.watch(
    (now) => [now.panel],
    (panel) => {
      document.body.dataset.panel = panel;
      for (const tab of tabs) tab.ariaPressed = tab.dataset.panel === panel;
    },
  );
  session.watch(
    (now) => [now.shown?.tables, now.shown !== now.latest],
    (tables = [], stale) => {
      byId("tab-tables").hidden = !tables.length;
      fill(byId("tables"), tables.map(table)).classList.toggle("stale", stale);
      if (!tables.length && session.panel === "tables") session.update({ panel: "plan" });
    },
  );
  // With no plan yet, the way to begin is to ask for one.
  let started = false;
  session.watch(
    (now) => [now.file && now.conversation],
    (conversation) => {
      if (started || !conversation) return;
      started = true;
      const blank = !session.text && !session.file.problem && !conversation.unavailable;
      if (blank || conversation.log.length) session.update({ panel: "ask" });
    },
  );
}

function table({ name, headings, numeric, rows, count }) {
  const cells = (tag, texts) =>
    el(
      "tr",
      {},
      texts.map((text, index) => el(`${tag}.${numeric[index] ? "numeric" : ""}`, {}, String(text))),
    );
  const shown = rows.length < count ? `the first ${rows.length} of ${counted(count, "row")}` : counted(count, "row");
  const body = rows.map((row) => cells("td", row));
  return el(
    "table",
    {},
    el("caption", {}, el("b", {}, name), " ", el("span.dim", {}, shown)),
    el("thead", {}, cells("th", headings)),
    el("tbody", {}, body),
  );
}
