// What is drawn over the canvas and follows the camera: the axes, a pin at each fault, and a measured distance.

import { button, byId, el, fill, prose } from "./dom.js";
import * as THREE from "./vendor/three.min.js";

const AXIS_PIXELS = 23;
const LETTER_PIXELS = 32;

export class Overlay {
  /** The two ends of a measured distance, or none. */
  span = [];
  #pins = [];

  pin(diagnostics, onClick) {
    this.#pins = diagnostics.map((found) => {
      const properties = { className: `pin ${found.severity}`, ariaLabel: found.message };
      const element = button(el("span.card", {}, prose(found.message)), () => onClick(found), properties);
      return { place: new THREE.Vector3(...found.place), element };
    });
    fill(
      byId("pins"),
      this.#pins.map((pin) => pin.element),
    );
  }

  follow(camera) {
    for (const { place, element } of this.#pins) {
      const at = onScreen(place, camera);
      element.hidden = !at;
      Object.assign(element.style, at);
    }
    const ends = this.span.map((end) => onScreen(end, camera)).filter(Boolean);
    byId("span").toggleAttribute("hidden", ends.length < 2);
    ends.forEach(({ left, top }, index) => {
      byId("span-line").setAttribute(`x${index + 1}`, left);
      byId("span-line").setAttribute(`y${index + 1}`, top);
    });
    [...byId("compass").children].forEach(({ children: [line, letter], style }, axis) => {
      const { x, y } = new THREE.Vector3().setComponent(axis, 1).transformDirection(camera.matrixWorldInverse);
      line.setAttribute("x2", x * AXIS_PIXELS);
      line.setAttribute("y2", -y * AXIS_PIXELS);
      letter.setAttribute("x", x * LETTER_PIXELS);
      letter.setAttribute("y", -y * LETTER_PIXELS);
      style.opacity = Math.min(1, 4 * Math.hypot(x, y));
    });
  }
}

/** As percentages of the canvas. Null for a point behind the eye. */
function onScreen(point, camera) {
  if (camera.isPerspectiveCamera && point.clone().applyMatrix4(camera.matrixWorldInverse).z > 0) return null;
  const { x, y } = point.clone().project(camera);
  return { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` };
}
