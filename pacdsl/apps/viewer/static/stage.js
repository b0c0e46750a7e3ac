// The 3D scene. It is drawn only when something has changed.

import { around, arrange } from "./arrangement.js";
import { Camera } from "./camera.js";
import { Figure, discard } from "./figure.js";
import { groundUnder } from "./ground.js";
import { Section } from "./section.js";
import * as THREE from "./vendor/three.min.js";

const SHRUNK = 0.5;

export class Stage {
  /** Around what is drawn; and around that and what is hidden. */
  box = new THREE.Box3();
  whole = new THREE.Box3();
  section = new Section();
  ground = null;
  #scene = new THREE.Scene();
  #lights = lights();
  #figures = new Map();
  #patches = [];
  #frame = 0;

  /** `onDraw` gets the three.js camera after each frame. `covered` gives the pixels that tools take at the top. */
  constructor(canvas, onDraw, covered) {
    Object.assign(this, { canvas, onDraw, covered });
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true, stencil: true });
    this.renderer.localClippingEnabled = true;
    this.camera = new Camera(canvas, () => this.redraw());
    const sky = new THREE.HemisphereLight("#ffffff", "#8a8e96", 1.45);
    sky.position.set(0, 0, 1);
    this.#scene.add(this.section, this.#lights, sky);
    new ResizeObserver(() => this.keepInSight(() => this.#resize())).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => this.redraw());
    this.#resize();
  }

  /** The camera stays where it is, except for the first model. */
  show(layers, hidden, explosion, unit) {
    const before = this.#figures;
    const drawn = layers.filter(({ drawing }) => drawing);
    const { arranged, whole } = arrange(drawn, hidden, explosion);
    this.#figures = new Map();
    for (const placed of arranged.filter(({ box }) => !box.isEmpty())) {
      const { key, layer } = placed;
      this.#figures.set(key, Object.assign(before.get(key) ?? new Figure(placed), { layer }));
      this.#scene.add(this.#figures.get(key));
      before.delete(key);
    }
    before.forEach(discard);
    if (!drawn.length) {
      discard(this.ground);
      this.ground = null;
    } else if (this.#figures.size) {
      const first = this.box.isEmpty();
      this.box = around(arranged.map(({ box }) => box));
      this.whole = whole;
      discard(this.ground);
      this.#scene.add((this.ground = groundUnder(whole, unit)));
      if (first) this.fit();
    }
    this.cut({});
  }

  /** Shows all that isn't hidden, from that direction or the present one. */
  fit(direction) {
    this.camera.fit(this.box, this.covered() / (this.canvas.clientHeight || 1), direction);
    this.redraw();
  }

  /** Makes a change. A model that was wholly in sight is fitted again if it no longer is, or has shrunk by half. */
  keepInSight(change) {
    const size = () => this.box.getSize(new THREE.Vector3()).length();
    const [before, wasInSight] = [size(), !this.box.isEmpty() && this.camera.reach(this.box) <= 1];
    change();
    if (wasInSight && (this.camera.reach(this.box) > 1 || size() < SHRUNK * before)) this.fit();
  }

  /** Changes the section's settings. */
  cut(settings) {
    Object.assign(this.section, settings).place(this.box, [...this.#figures.values()]);
    this.redraw();
  }

  highlight(faces) {
    this.#patches.forEach(discard);
    this.#patches = faces.map((face) => {
      const figure = this.#figureOf(face);
      const patch = figure?.patch(face.item, face.faces);
      figure?.add(patch);
      return patch;
    });
    this.redraw();
  }

  /** Where a point of a picked face is drawn. */
  drawnAt(face, point) {
    return new THREE.Vector3(...point).add(this.#figureOf(face)?.shifts[face.item] ?? new THREE.Vector3());
  }

  #figureOf(face) {
    return [...this.#figures.values()].find(({ layer }) => layer === face.layer);
  }

  /** The face at a place on the canvas, in pixels, or null. */
  faceAt(x, y) {
    const camera = this.#framing();
    const caster = new THREE.Raycaster();
    caster.setFromCamera(
      new THREE.Vector2((2 * x) / this.canvas.clientWidth - 1, 1 - (2 * y) / this.canvas.clientHeight),
      camera,
    );
    // A parallel view also shows what is behind its camera.
    if (this.camera.parallel) caster.ray.recast(camera.near);
    const pickable = [...this.#figures.values()].filter((figure) => figure.layer.pickable);
    const hit = caster
      .intersectObjects(pickable.flatMap((figure) => figure.meshes))
      .find((found) => !this.section.hides(found.point));
    if (!hit) return null;
    const figure = hit.object.parent;
    const placement = new THREE.Matrix4();
    hit.object.getMatrixAt(hit.instanceId, placement);
    const fromInside = hit.face.normal.clone().transformDirection(placement).dot(caster.ray.direction) > 0;
    if (fromInside && figure.drawing.kind === "solid") return null;
    const { item, index } = figure.identify(hit);
    return { layer: figure.layer, item, index, near: hit.point.sub(figure.shifts[item]).toArray() };
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    this.#frame = 0;
    const camera = this.#framing();
    this.#lights.quaternion.copy(camera.quaternion);
    // Added material shares faces with the model but not triangles, so it comes forward by more than they can differ.
    const forward = this.box.getSize(new THREE.Vector3()).length() / 500;
    for (const figure of this.#figures.values()) {
      if (figure.role !== "added" || figure.layer.pickable) continue;
      const toEye = this.camera.parallel
        ? this.camera.towardEye
        : camera.position.clone().sub(figure.origin).normalize();
      figure.position.copy(figure.origin).addScaledVector(toEye, forward);
    }
    this.renderer.render(this.#scene, camera);
    this.onDraw(camera);
  }

  #framing() {
    return this.camera.framing(this.box.getBoundingSphere(new THREE.Sphere()));
  }

  #resize() {
    const { clientWidth: width, clientHeight: height } = this.canvas;
    if (!width || !height) return;
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.redraw();
  }
}

/** They turn with the camera, so that no side of a model is ever dark. */
function lights() {
  const group = new THREE.Group();
  for (const [strength, ...place] of [
    [1.9, -0.55, 0.55, 0.9],
    [0.5, 0.9, -0.2, 0.4],
  ]) {
    const light = new THREE.DirectionalLight("#ffffff", strength);
    light.position.set(...place);
    group.add(light);
  }
  return group;
}
