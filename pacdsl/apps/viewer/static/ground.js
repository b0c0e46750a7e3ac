// A grid under the model, for a sense of its size and of which way is down.

import * as THREE from "./vendor/three.min.js";

const MATERIAL = new THREE.LineBasicMaterial({ color: "#7d8a9c", transparent: true, opacity: 0.22, depthWrite: false });
const CELLS = 12;

/** Its `spacing`, in mm, is a round number of the plan's unit. */
export function groundUnder(box, unit) {
  const size = box.getSize(new THREE.Vector3());
  const wanted = Math.max(size.x, size.y, size.z / 2, 1e-3) / CELLS / unit.size;
  const power = 10 ** Math.floor(Math.log10(wanted));
  const spacing = [1, 2, 5, 10].find((factor) => factor * power >= wanted) * power * unit.size;
  const [left, near] = [box.min.x, box.min.y].map((low) => Math.floor(low / spacing) - 2);
  const [across, deep] = [Math.ceil(box.max.x / spacing) + 2 - left, Math.ceil(box.max.y / spacing) + 2 - near];
  const points = [];
  for (let x = 0; x <= across; x++) points.push(x, 0, 0, x, deep, 0);
  for (let y = 0; y <= deep; y++) points.push(0, y, 0, across, y, 0);
  const geometry = new THREE.BufferGeometry().setAttribute(
    "position",
    new THREE.BufferAttribute(new Float32Array(points), 3),
  );
  const ground = new THREE.LineSegments(geometry, MATERIAL);
  ground.position.set(left * spacing, near * spacing, box.min.z - spacing / 50);
  ground.scale.setScalar(spacing);
  return Object.assign(ground, { spacing, renderOrder: -1 });
}
