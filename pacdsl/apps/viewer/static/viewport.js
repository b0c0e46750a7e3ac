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
  const stage = new Stage(canvas, (camera) => {
    overlay.follow(camera);
    updateToolbar();
  });
  const updateToolbar = showToolbar(stage, unit);

  session.watch(
    (now) => [now.layers, now.hidden],
    (layers = [], hidden) =>
      stage.show(session.moment ? layers : layers.filter((each) => !hidden.has(each.id)), unit()),
  );
  session.watch(
    (now) => [now.face],
    (face) => stage.highlight(face),
  );
  session.watch(
    (now) => [now.latest?.diagnostics],
    (diagnostics = []) => {
      overlay.pin(diagnostics, (each) => each.here && session.update({ focus: each }));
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
