// The buttons and keys for the camera, the section, exploding and measuring.

import { VIEWS } from "./camera.js";
import { button, byId, fill, inUnit, isTyping, toast } from "./dom.js";
import * as THREE from "./vendor/three.min.js";

const KEYS = { f: "fit", o: "parallel", s: "section", e: "explode", m: "measure" };
const USUAL_EXPLOSION = 0.8;

/** Returns a function that brings it up to date with the stage. */
export function showToolbar(session, stage, unit) {
  const { camera } = stage;
  const look = (direction, parallel) => {
    camera.parallel = parallel;
    stage.fit(direction && new THREE.Vector3(...direction));
  };
  const views = Object.entries(VIEWS).map(([name, direction], index) =>
    button(name, () => look(direction, name !== "Iso"), { title: `${name} (${index + 1})` }),
  );
  fill(byId("views"), views);
  byId("fit").onclick = () => stage.fit();
  byId("parallel").onclick = () => {
    camera.parallel = !camera.parallel;
    stage.redraw();
  };
  byId("measure").onclick = () => session.setMeasuring(!session.measuring);
  session.watch(
    (now) => [now.measuring],
    (measuring) => (byId("measure").ariaPressed = measuring),
  );
  addEventListener("keydown", (event) => {
    if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey) return;
    const pressed = views[event.key - 1] ?? byId(KEYS[event.key.toLowerCase()]);
    if (pressed?.offsetParent) pressed.click();
  });
  offerExploding(session, stage);
  const updateSection = offerSection(stage, unit);

  return () => {
    byId("parallel").ariaPressed = camera.parallel;
    byId("grid").textContent = stage.ground ? `Grid ${inUnit(stage.ground.spacing, unit())}` : "";
    updateSection();
  };
}

function offerExploding(session, stage) {
  const tools = byId("explode-tools");
  byId("explode").onclick = () => {
    session.update({ explosion: session.explosion ? 0 : USUAL_EXPLOSION });
    stage.fit();
  };
  byId("explosion").oninput = ({ target }) => session.update({ explosion: target.valueAsNumber });
  session.watch(
    (now) => [now.explosion, now.moment ? null : now.layers],
    (explosion, layers) => {
      const parts = (layers ?? []).reduce((count, { drawing }) => count + (drawing?.colors.length ?? 0), 0);
      byId("explode").hidden = parts < 2;
      byId("explode").ariaPressed = explosion > 0;
      tools.hidden = parts < 2 || !explosion;
      byId("explosion").value = explosion;
    },
  );
}

function offerSection(stage, unit) {
  const { camera, section } = stage;
  const [slider, field] = [byId("section-at"), byId("section-place")];
  const cutAlong = (axis) => {
    const coordinate = stage.whole.getCenter(new THREE.Vector3())[axis];
    stage.cut({ on: true, axis, coordinate, keep: camera.towardEye[axis] > 0 ? -1 : 1 });
  };
  const axes = ["x", "y", "z"].map((axis) => button(axis.toUpperCase(), () => cutAlong(axis), { value: axis }));
  fill(byId("section-axes"), axes);
  byId("section").onclick = () => (section.on ? stage.cut({ on: false }) : cutAlong(section.axis));
  byId("section-flip").onclick = () => stage.cut({ keep: -section.keep });
  slider.oninput = () => stage.cut({ coordinate: slider.valueAsNumber });
  const showPlace = () => (field.value = Number((section.coordinate / unit().size).toFixed(4)));
  field.onchange = () => {
    const place = Number(field.value.trim() || NaN);
    if (Number.isFinite(place)) stage.cut({ coordinate: place * unit().size });
    else toast(`The section's place is a plain number of ${unit().name}, such as \`12.5\``, "error");
    showPlace();
  };

  return () => {
    byId("section").ariaPressed = section.on;
    byId("section-tools").hidden = !section.on;
    if (!section.on) return;
    const [min, max] = [stage.whole.min[section.axis], stage.whole.max[section.axis]];
    Object.assign(slider, { min, max, step: (max - min) / 500 || "any", value: section.coordinate });
    if (document.activeElement !== field) showPlace();
    byId("section-unit").textContent = unit().name;
    for (const choice of axes) choice.ariaPressed = choice.value === section.axis;
  };
}
