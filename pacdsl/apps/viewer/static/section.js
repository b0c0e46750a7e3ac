// A plane that cuts the model open, with the cut through each solid hatched.

import { ADDED, capMaterial, clippingPlanes, countingMaterial, cutColorOf } from "./materials.js";
import * as THREE from "./vendor/three.min.js";

const SQUARE = new THREE.PlaneGeometry(2, 2);

export class Section extends THREE.Group {
  on = false;
  axis = "y";
  /** 1 keeps what is beyond the plane along the axis, and -1 what is before it. */
  keep = 1;
  coordinate = 0;
  #plane = new THREE.Plane();

  hides(point) {
    return this.on && this.#plane.distanceToPoint(point) < 0;
  }

  place(box, figures) {
    this.clear();
    clippingPlanes.length = 0;
    if (!this.on || box.isEmpty()) return;
    const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
    const normal = new THREE.Vector3();
    normal[this.axis] = this.keep;
    // A little off, since a face that lay in the plane would flicker.
    center[this.axis] = this.coordinate + this.keep * radius * 1e-4;
    clippingPlanes.push(this.#plane.setFromNormalAndCoplanarPoint(normal, center));
    figures
      .filter(({ role, drawing }) => drawing.kind === "solid" && (role === "model" || role === "added"))
      .forEach((figure, index) => {
        const cap = new THREE.Mesh(SQUARE, capMaterial(figure.role === "added" ? ADDED : cutColorOf(figure.drawing)));
        cap.lookAt(normal);
        cap.position.copy(center);
        cap.scale.setScalar(radius);
        cap.renderOrder = 2 * index + 2;
        this.add(cap, ...counters(figure, 2 * index + 1));
      });
  }
}

function counters(figure, renderOrder) {
  return figure.meshes.flatMap(({ geometry, instanceMatrix, count }) =>
    [THREE.BackSide, THREE.FrontSide].map((side) => {
      const counter = new THREE.InstancedMesh(geometry, countingMaterial(side), 0);
      counter.position.copy(figure.origin);
      return Object.assign(counter, { instanceMatrix, count, renderOrder });
    }),
  );
}
