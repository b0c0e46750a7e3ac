// Where each part is drawn: in its place, moved out from the middle of an exploded model, or not at all.

import { unpack } from "./backends.js";
import * as THREE from "./vendor/three.min.js";

export const partId = (layer, item) => `${layer.id}\n${item}`;

/**
 * For each layer: a `shift` for each item, or null for a hidden one; the `box` of those that show; and a `key` that is
 * the same for the same arrangement. `whole` is the box of all of them, hidden or not.
 */
export function arrange(layers, hidden, explosion) {
  const boxes = layers.map(({ drawing }) => boxesOf(drawing));
  const middle = around(boxes.flat()).getCenter(new THREE.Vector3());
  const arranged = layers.map((layer, index) => {
    const shifts = boxes[index].map((box, item) => {
      const shift = box.getCenter(new THREE.Vector3()).sub(middle).multiplyScalar(explosion);
      box.translate(shift);
      return hidden.has(layer.id) || hidden.has(partId(layer, item)) ? null : shift;
    });
    const box = around(boxes[index].filter((_, item) => shifts[item]));
    const left = shifts.flatMap((shift, item) => (shift ? [] : [item]));
    const key = [layer.role, layer.key, layer.id, explosion && [explosion, ...middle], left].join(" ");
    return { layer, shifts, box, key };
  });
  return { arranged, whole: around(boxes.flat()) };
}

export const around = (boxes) => boxes.reduce((all, box) => all.union(box), new THREE.Box3());

function boxesOf({ boxes, origin }) {
  const corners = unpack(boxes, Float32Array);
  const corner = (index) => new THREE.Vector3().fromArray(corners, 3 * index).add(new THREE.Vector3(...origin));
  return Array.from(
    { length: corners.length / 6 },
    (_, item) => new THREE.Box3(corner(2 * item), corner(2 * item + 1)),
  );
}
