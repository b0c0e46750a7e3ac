// The point of view. Z is up. The controls move one camera, and parallel projection is derived from it.

import * as THREE from "./vendor/three.min.js";

const FIELD_DEGREES = 28;
const SLOPE = Math.tan((FIELD_DEGREES * Math.PI) / 360);
const MARGIN = 1.12;
/** From the model toward the eye. Straight above or below, the camera couldn't tell which way is up. */
export const VIEWS = {
  Iso: [0.8, -1.15, 0.8],
  Top: [0, -1e-5, 1],
  Front: [0, -1, 0],
  Right: [1, 0, 0],
  Back: [0, 1, 0],
  Left: [-1, 0, 0],
  Bottom: [0, -1e-5, -1],
};

export class Camera {
  parallel = false;
  #eye = new THREE.PerspectiveCamera(FIELD_DEGREES);
  #flat = new THREE.OrthographicCamera();

  constructor(canvas, onChange) {
    this.#eye.up.set(0, 0, 1);
    this.#eye.position.set(...VIEWS.Iso);
    this.controls = Object.assign(new THREE.OrbitControls(this.#eye, canvas), { zoomToCursor: true });
    this.controls.addEventListener("change", onChange);
  }

  get towardEye() {
    return this.#eye.position.clone().sub(this.controls.target).normalize();
  }

  set aspect(ratio) {
    this.#eye.aspect = ratio;
  }

  /** Shows all of the box, from that direction or the present one, clear of the `covered` share of the view's top. */
  fit(box, covered, direction = this.towardEye) {
    if (box.isEmpty()) return;
    const eye = this.#eye;
    const centre = box.getCenter(this.controls.target);
    eye.position.set(0, 0, 0);
    eye.lookAt(direction.clone().negate());
    const toView = eye.quaternion.clone().invert();
    const corners = cornersOf(box).map((corner) => corner.sub(centre).applyQuaternion(toView));
    // How far the box reaches one way, as seen from the centre's depth, when the view's edge has that slope.
    const reach = (along, slope) => Math.max(...corners.map((at) => along(at) + (this.parallel ? 0 : slope * at.z)));
    const below = SLOPE / MARGIN;
    const [above, aside] = [Math.min(below, SLOPE * (0.96 - 2 * Math.min(covered, 0.4))), below * eye.aspect];
    const [top, bottom] = [reach(({ y }) => y, above), reach(({ y }) => -y, below)];
    const distance = Math.max((top + bottom) / (above + below), reach(({ x }) => Math.abs(x), aside) / aside, 1e-3);
    const rise = (top - bottom + (below - above) * distance) / 2;
    centre.add(new THREE.Vector3(0, rise, 0).applyQuaternion(eye.quaternion));
    eye.position.copy(centre).addScaledVector(direction.clone().normalize(), distance);
    this.controls.update();
  }

  /** The share of the view that the box needs, from its middle to an edge. Past 1, some of the box is out of sight. */
  reach(box) {
    const camera = this.framing(box.getBoundingSphere(new THREE.Sphere()));
    const corners = cornersOf(box).map((corner) => corner.project(camera));
    return Math.max(...corners.flatMap(({ x, y }) => [Math.abs(x), Math.abs(y)]));
  }

  /** The camera to draw with, its depth just reaching around the sphere. */
  framing({ center, radius }) {
    const eye = this.#eye;
    const depth = eye.position.clone().sub(center).dot(this.towardEye);
    const reach = 2.5 * Math.max(radius, 1e-3);
    const camera = this.parallel ? this.#flat : eye;
    if (this.parallel) {
      const top = this.controls.getDistance() * SLOPE;
      const right = top * eye.aspect;
      Object.assign(camera, { top, bottom: -top, right, left: -right, near: depth - reach, far: depth + reach });
      camera.position.copy(eye.position);
      camera.quaternion.copy(eye.quaternion);
    } else {
      eye.near = Math.max(depth - reach, this.controls.getDistance() / 100, reach / 1e5);
      eye.far = Math.max(depth, 0) + reach + eye.near;
    }
    camera.updateProjectionMatrix();
    camera.updateMatrixWorld();
    return camera;
  }
}

function cornersOf({ min, max }) {
  return [min.x, max.x].flatMap((x) =>
    [min.y, max.y].flatMap((y) => [min.z, max.z].map((z) => new THREE.Vector3(x, y, z))),
  );
}
