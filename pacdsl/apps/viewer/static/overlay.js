// What is drawn over the canvas and follows the camera: the axes, and a pin at the place of each fault.

import { button, byId, el, fill, prose } from "./dom.js";
import * as THREE from "./vendor/three.min.js";

const MOST_PINS = 50;
const AXIS_PIXELS = 23;
const LETTER_PIXELS = 32;

export class Overlay {
  #pins = [];

  pin(diagnostics, onClick) {
    this.#pins = diagnostics
      .filter((each) => each.place)
      .slice(0, MOST_PINS)
      .map((each) => {
        const properties = { className: `pin ${each.severity}`, ariaLabel: each.message };
        return {
          place: each.place,
          element: button(el("span.card", {}, prose(each.message)), () => onClick(each), properties),
        };
      });
    fill(
      byId("pins"),
      this.#pins.map((each) => each.element),
    );
  }

  follow(camera) {
    for (const { place, element } of this.#pins) {
      const point = new THREE.Vector3(...place);
      element.hidden = camera.isPerspectiveCamera && point.clone().applyMatrix4(camera.matrixWorldInverse).z > 0;
      const { x, y } = point.project(camera);
      Object.assign(element.style, { left: `${50 + 50 * x}%`, top: `${50 - 50 * y}%` });
    }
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
