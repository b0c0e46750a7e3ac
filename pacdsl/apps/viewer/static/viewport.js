// Joins the session to the stage.

import { byId, el, fill } from "./dom.js";
import { Overlay } from "./overlay.js";
import { Stage } from "./stage.js";
import { showToolbar } from "./toolbar.js";

const MILLIMETRES = { name: "mm", size: 1 };
// A press that moves further is an orbit.
const CLICK_PIXELS = 4;

export function showModel(session) {
  const canvas = byId("canvas");
  if (!document.createElement("canvas").getContext("webgl2")) {
    byId("toolbar").hidden = true;
    return fill(byId("pins"), el("p.dim", {}, "This browser has no WebGL 2, so the model can't be drawn."));
  }
  const unit = () => session.shown?.unit ?? MILLIMETRES;
  const overlay = new Overlay();
  const onDraw = (camera) => {
    overlay.follow(camera);
    updateToolbar();
  };
  const stage = new Stage(canvas, onDraw, () => byId("top").offsetTop + byId("top").offsetHeight);
  const updateToolbar = showToolbar(session, stage, unit);

  let drawnText = null;
  session.watch(
    (now) => [now.layers, now.hidden, now.explosion],
    (layers = [], hidden, explosion) => {
      const { question } = session.moment ?? session.shown ?? {};
      const show = () =>
        session.moment ? stage.show(layers, new Set(), 0, unit()) : stage.show(layers, hidden, explosion, unit());
      // An edit may make quite another model, but the view must hold still under a slider and from step to step.
      if (question?.text === drawnText) show();
      else stage.keepInSight(show);
      drawnText = question?.text;
    },
  );
  session.watch(
    (now) => [Boolean(now.latest?.empty)],
    (empty) => (byId("blank").hidden = !empty),
  );
  session.watch(
    (now) => [now.face, now.picks, now.measurement, now.explosion],
    (face, picks, measurement) => {
      overlay.span = measurement?.ends.map((end, index) => stage.drawnAt(picks[index], end)) ?? [];
      stage.highlight(face ? [face] : picks);
    },
  );
  session.watch(
    // An exploded part has left its pins behind.
    (now) => [now.explosion && !now.moment ? undefined : now.pins],
    (pins = []) => {
      overlay.pin(pins, (found) => found.here && session.reveal(found));
      stage.redraw();
    },
  );

  let press = null;
  canvas.addEventListener("pointerdown", (event) => (press = event));
  canvas.addEventListener("click", ({ offsetX, offsetY, clientX, clientY }) => {
    if (Math.hypot(clientX - press.clientX, clientY - press.clientY) <= CLICK_PIXELS)
      session.pick(stage.faceAt(offsetX, offsetY));
  });
}
