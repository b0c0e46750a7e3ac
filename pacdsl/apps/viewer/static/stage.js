// The 3D scene. It is drawn only when something has changed.

import { Camera } from "./camera.js";
import { Figure, discard } from "./figure.js";
import { groundUnder } from "./ground.js";
import { Section } from "./section.js";
import * as THREE from "./vendor/three.min.js";

export class Stage {
  box = new THREE.Box3();
  section = new Section();
  ground = null;
  #scene = new THREE.Scene();
  #lights = lights();
  #figures = new Map();
  #patch = null;
  #frame = 0;

  /** `onDraw` gets the three.js camera after each frame. */
  constructor(canvas, onDraw) {
    Object.assign(this, { canvas, onDraw });
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true, alpha: true, stencil: true });
    this.renderer.localClippingEnabled = true;
    this.camera = new Camera(canvas, () => this.redraw());
    const sky = new THREE.HemisphereLight("#ffffff", "#8a8e96", 1.45);
    sky.position.set(0, 0, 1);
    this.#scene.add(this.section, this.#lights, sky);
    new ResizeObserver(() => this.#resize()).observe(canvas);
    canvas.addEventListener("webglcontextrestored", () => this.redraw());
    this.#resize();
  }

  /** The camera stays where it is, except for the first model. */
  show(layers, unit) {
    const before = this.#figures;
    this.#figures = new Map();
    for (const layer of layers.filter((each) => each.drawing)) {
      const key = `${layer.role} ${layer.key} ${layer.id}`;
      this.#figures.set(key, Object.assign(before.get(key) ?? new Figure(layer), { layer }));
      this.#scene.add(this.#figures.get(key));
      before.delete(key);
    }
    before.forEach(discard);
    if (this.#figures.size) {
      const first = this.box.isEmpty();
      this.box.makeEmpty();
      this.#figures.forEach((each) => this.box.union(each.box));
      discard(this.ground);
      this.#scene.add((this.ground = groundUnder(this.box, unit)));
      if (first) this.camera.fit(this.box);
    }
    this.cut({});
  }

  /** Changes the section's settings. */
  cut(settings) {
    Object.assign(this.section, settings).place(this.box, [...this.#figures.values()]);
    this.redraw();
  }

  highlight(face) {
    discard(this.#patch);
    const figure = face && [...this.#figures.values()].find((each) => each.layer === face.layer);
    this.#patch = figure && figure.patch(face.item, face.faces);
    figure?.add(this.#patch);
    this.redraw();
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
    const pickable = [...this.#figures.values()].filter((each) => each.layer.pickable);
    const hit = caster
      .intersectObjects(pickable.flatMap((each) => each.meshes))
      .find((each) => !this.section.hides(each.point));
    if (!hit) return null;
    const figure = hit.object.parent;
    const placement = new THREE.Matrix4();
    hit.object.getMatrixAt(hit.instanceId, placement);
    const fromInside = hit.face.normal.clone().transformDirection(placement).dot(caster.ray.direction) > 0;
    if (fromInside && figure.drawing.kind === "solid") return null;
    return { layer: figure.layer, ...figure.identify(hit), near: hit.point.toArray() };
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
