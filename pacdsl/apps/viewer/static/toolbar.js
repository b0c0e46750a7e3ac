// The buttons and keys for the camera and the section.

import { VIEWS } from "./camera.js";
import { button, byId, fill, inUnit, isTyping } from "./dom.js";
import * as THREE from "./vendor/three.min.js";

/** Returns a function that brings it up to date with the stage. */
export function showToolbar(stage, unit) {
  const { camera, section } = stage;
  const look = (direction, parallel) => {
    camera.parallel = parallel;
    camera.fit(stage.box, direction && new THREE.Vector3(...direction));
    stage.redraw();
  };
  const cutAlong = (axis) => stage.cut({ on: true, axis, keep: camera.towardEye[axis] > 0 ? -1 : 1 });
  const views = Object.entries(VIEWS).map(([name, direction], index) =>
    button(name, () => look(direction, name !== "Iso"), { title: `${name} (${index + 1})` }),
  );
  const axes = ["x", "y", "z"].map((axis) => button(axis.toUpperCase(), () => cutAlong(axis), { value: axis }));
  fill(byId("views"), views);
  fill(byId("section-axes"), axes);
  byId("fit").onclick = () => look(undefined, camera.parallel);
  byId("parallel").onclick = () => {
    camera.parallel = !camera.parallel;
    stage.redraw();
  };
  byId("section").onclick = () => (section.on ? stage.cut({ on: false }) : cutAlong(section.axis));
  byId("section-at").oninput = ({ target }) => stage.cut({ fraction: target.valueAsNumber });
  byId("section-flip").onclick = () => stage.cut({ keep: -section.keep });
  addEventListener("keydown", (event) => {
    if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    (views[event.key - 1] ?? byId({ f: "fit", o: "parallel", s: "section" }[event.key.toLowerCase()]))?.click();
  });

  return () => {
    byId("parallel").ariaPressed = camera.parallel;
    byId("section").ariaPressed = section.on;
    byId("section-tools").hidden = !section.on;
    byId("section-at").value = section.fraction;
    byId("section-shown").value = inUnit(Number(section.coordinate.toFixed(4)), unit());
    byId("grid").textContent = stage.ground ? `Grid ${inUnit(stage.ground.spacing, unit())}` : "";
    for (const each of axes) each.ariaPressed = each.value === section.axis;
  };
}
