// The steps in order, each with its operations, and then the result.

import { button, byId, el, fill, isTyping } from "./dom.js";

export function showTimeline(session) {
  const strip = byId("timeline");
  let buttons = new Map();
  session.watch(
    (now) => [JSON.stringify(now.moments)],
    () => {
      const { moments } = session;
      buttons = new Map(moments.map((each) => [each.id, momentButton(each, session)]));
      buttons.set(
        null,
        button("Result", () => session.choose(null)),
      );
      const steps = [...Map.groupBy(moments, (each) => each.step)].map(([name, stages]) =>
        el(
          "div.step",
          {},
          el("span.name", { title: name }, name),
          el(
            "div.group",
            {},
            stages.map((each) => buttons.get(each.id)),
          ),
        ),
      );
      const result = el("div.step.result", {}, el("div.group", {}, buttons.get(null)));
      fill(strip, el("div.steps", {}, steps.length ? steps : el("span.dim", {}, "No steps to show")), result);
    },
  );
  session.watch(
    (now) => [now.momentId, buttons],
    (chosen) => {
      for (const [id, each] of buttons) each.ariaPressed = id === chosen;
      buttons.get(chosen)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    },
  );
  strip.addEventListener("wheel", ({ deltaY }) => (strip.firstChild.scrollLeft += deltaY), { passive: true });
  addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (isTyping(event) || event.altKey || event.metaKey || !session.source) return;
    if (event.key === "Escape") session.face ? session.pick(null) : session.choose(null);
    if (!move || event.target.matches("input")) return;
    const ids = [...buttons.keys()];
    event.preventDefault();
    session.choose(ids.at((ids.indexOf(session.momentId) + move) % ids.length));
  });
}

function momentButton({ id, step, op, count, line, failed, unused }, session) {
  const label = [op, count > 1 && el("span.dim", {}, ` ×${count.toLocaleString("en")}`)];
  const title = `${step}, line ${line}${failed ? ": has an error" : unused ? ": not used by any output" : ""}`;
  const made = button(label, () => session.choose(id), {
    title,
    className: failed ? "failed" : unused ? "unused" : "",
  });
  made.dataset.moment = id;
  return made;
}
