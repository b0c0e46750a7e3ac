// The steps in order, each with its operations, and then the result.

import { button, byId, el, fill, isTyping } from "./dom.js";
import { CHANGE } from "./session.js";

export function showTimeline(session) {
  const strip = byId("steps");
  let buttons = new Map();
  session.watch(
    (now) => [JSON.stringify(now.moments), now.comparing],
    (_, comparing) => {
      const { moments } = session;
      const ends = [...(comparing ? [[CHANGE, "Change"]] : []), [null, "Result"]];
      buttons = new Map(moments.map((moment) => [moment.id, momentButton(moment, session)]));
      for (const [id, label] of ends)
        buttons.set(
          id,
          button(label, () => session.choose(id)),
        );
      const steps = [...Map.groupBy(moments, ({ step }) => step)].map(([name, stages]) => {
        const operations = stages.map(({ id }) => buttons.get(id));
        return el("div.step", {}, el("span.name", { title: name }, name), el("div.group", {}, operations));
      });
      fill(strip, steps.length ? steps : el("span.dim", {}, "No steps to show"));
      fill(
        byId("ends"),
        ends.map(([id]) => buttons.get(id)),
      );
      countUnseen(strip);
    },
  );
  session.watch(
    (now) => [now.momentId, buttons],
    (chosen) => {
      for (const [id, choice] of buttons) choice.ariaPressed = id === chosen;
      buttons.get(chosen)?.scrollIntoView({ block: "nearest", inline: "nearest" });
    },
  );
  strip.addEventListener("wheel", ({ deltaY }) => (strip.scrollLeft += deltaY), { passive: true });
  strip.onscroll = () => countUnseen(strip);
  new ResizeObserver(() => countUnseen(strip)).observe(byId("timeline"));
  byId("earlier").onclick = () => strip.scrollBy({ left: -0.7 * strip.clientWidth, behavior: "smooth" });
  byId("later").onclick = () => strip.scrollBy({ left: 0.7 * strip.clientWidth, behavior: "smooth" });
  addEventListener("keydown", (event) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (isTyping(event) || event.altKey || event.metaKey || !session.latest) return;
    if (event.key === "Escape") back(session);
    if (!move || event.target.matches("input")) return;
    const ids = [...buttons.keys()];
    event.preventDefault();
    session.choose(ids.at((ids.indexOf(session.momentId) + move) % ids.length));
  });
}

function back(session) {
  if (session.face) session.pick(null);
  else if (session.measuring) session.setMeasuring(false);
  else session.choose(null);
}

/** A strip that is cut off says how many operations lie beyond each end. */
function countUnseen(strip) {
  const { left, right } = strip.getBoundingClientRect();
  const places = [...strip.querySelectorAll("button")].map((operation) => operation.getBoundingClientRect());
  const earlier = places.filter((place) => place.left < left).length;
  const later = places.filter((place) => place.right > right).length;
  fill(byId("earlier"), `‹ ${earlier}`).hidden = !earlier;
  fill(byId("later"), `${later} ›`).hidden = !later;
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
