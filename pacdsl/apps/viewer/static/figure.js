// One layer's drawing as three.js objects. drawing.py describes the arrays.

import { unpack } from "./backends.js";
import { colorOf, lineMaterial, surfaceMaterial } from "./materials.js";
import * as THREE from "./vendor/three.min.js";

// By the number of segments: edges get finer as they get denser, and past the last they would only hide the faces.
const BOLD_EDGES = 5_000;
const WIDE_EDGES = 20_000;
const MOST_EDGES = 4_000_000;

export class Figure extends THREE.Group {
  meshes = [];

  /** It is given one layer as `arrange` placed it. */
  constructor({ layer: { role, drawing }, shifts, box }) {
    super();
    Object.assign(this, { role, drawing, shifts, box });
    this.origin = new THREE.Vector3(...drawing.origin);
    this.position.copy(this.origin);
    const own = role === "model";
    const colors = drawing.colors.map((_, item) => new THREE.Color(colorOf(drawing, item)));
    const segments = [];
    for (const batch of drawing.batches) {
      const matrices = batch.matrices && unpack(batch.matrices, Float32Array);
      if (matrices) shiftCopies(matrices, batch.items, shifts);
      if (batch.triangles) this.#addSurface(batch, matrices, own && batch.items.map((item) => colors[item]));
      segments.push({ batch, matrices, points: unpack(batch.segments, Float32Array) });
    }
    this.#addLines(segments, own && drawing.kind === "curve" && colors);
  }

  /** The item and the kernel's face that a ray has hit. */
  identify({ object, faceIndex, instanceId }) {
    const { batch, faces } = object.userData;
    const position = batch.matrices
      ? instanceId
      : startsOf(batch.triangle_counts).findLastIndex((start) => start <= faceIndex);
    return { item: batch.items[position], index: faces[faceIndex] };
  }

  /** A mesh of those faces of one item. */
  patch(item, wanted) {
    const mesh = this.meshes.find((surface) => surface.userData.batch.items.includes(item));
    const { batch, faces } = mesh.userData;
    const position = batch.items.indexOf(item);
    const part = batch.matrices ? 0 : position;
    const first = startsOf(batch.triangle_counts)[part];
    const corners = [];
    for (let triangle = first; triangle < first + batch.triangle_counts[part]; triangle++) {
      if (wanted.includes(faces[triangle]))
        corners.push(...mesh.geometry.index.array.subarray(triangle * 3, triangle * 3 + 3));
    }
    const geometry = new THREE.BufferGeometry().setIndex(corners);
    for (const name of ["position", "normal"]) geometry.setAttribute(name, mesh.geometry.attributes[name].clone());
    // Placed just as its face is, so that rounding gives both the same depth.
    const patch = new THREE.InstancedMesh(geometry, surfaceMaterial("picked", 1, false), 1);
    patch.instanceMatrix.array.set(
      mesh.instanceMatrix.array.subarray((position - part) * 16, (position - part + 1) * 16),
    );
    return patch;
  }

  #addSurface(batch, matrices, colors) {
    const geometry = new THREE.BufferGeometry()
      .setAttribute("position", new THREE.BufferAttribute(unpack(batch.positions, Float32Array), 3))
      .setAttribute("normal", new THREE.BufferAttribute(unpack(batch.normals, Int16Array), 3, true))
      .setIndex(new THREE.BufferAttribute(unpack(batch.triangles, Uint32Array), 1));
    if (!matrices) shiftVertices(geometry, batch, this.shifts);
    const painted = Boolean(colors && !matrices);
    const material = surfaceMaterial(this.role, batch.opacity, painted);
    const mesh = new THREE.InstancedMesh(geometry, material, matrices ? batch.items.length : 1);
    if (matrices) mesh.instanceMatrix.array.set(matrices);
    if (painted) geometry.setAttribute("color", vertexColors(geometry, batch.triangle_counts, colors));
    else if (colors) colors.forEach((color, index) => mesh.setColorAt(index, color));
    mesh.userData = { batch, faces: unpack(batch.faces, Uint32Array) };
    this.meshes.push(mesh);
    this.add(mesh);
  }

  #addLines(segments, colors) {
    const count = segments
      .flatMap(({ batch, matrices }) =>
        batch.items.map((item, position) => (this.shifts[item] ? batch.segment_counts[matrices ? 0 : position] : 0)),
      )
      .reduce((sum, own) => sum + own, 0);
    if (!count || (count > MOST_EDGES && this.meshes.length)) return;
    const { positions, shades } = placedSegments(segments, this.shifts, count, colors);
    const width = count > WIDE_EDGES ? 0 : !this.meshes.length ? 2 : count > BOLD_EDGES ? 0.9 : 1.3;
    const geometry = width ? new THREE.LineSegmentsGeometry() : new THREE.BufferGeometry();
    if (width) {
      geometry.setPositions(positions);
      if (shades) geometry.setColors(shades);
    } else {
      geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
      if (shades) geometry.setAttribute("color", new THREE.BufferAttribute(shades, 3));
    }
    const lines = new (width ? THREE.LineSegments2 : THREE.LineSegments)(
      geometry,
      lineMaterial(this.role, width, Boolean(shades)),
    );
    lines.renderOrder = this.role === "matched" ? 3 : 1;
    this.add(lines);
  }
}

/** Takes it out of the scene, and frees what it holds on the graphics card. */
export function discard(object) {
  object?.removeFromParent().traverse((inner) => {
    inner.geometry?.dispose();
    if (inner.isInstancedMesh) inner.dispose();
  });
}

/** A hidden copy shrinks to a point, so that the others keep their numbers. */
function shiftCopies(matrices, items, shifts) {
  items.forEach((item, position) => {
    if (!shifts[item]) return matrices.fill(0, 16 * position, 16 * position + 12);
    for (const axis of [0, 1, 2]) matrices[16 * position + 12 + axis] += shifts[item].getComponent(axis);
  });
}

/** As `shiftCopies`, for the items that share one mesh. */
function shiftVertices({ attributes, index }, batch, shifts) {
  const places = attributes.position.array;
  const [original, point] = [places.slice(), new THREE.Vector3()];
  startsOf(batch.triangle_counts).forEach((start, part) => {
    const shift = shifts[batch.items[part]];
    if (shift?.lengthSq() === 0) return;
    for (const vertex of index.array.subarray(start * 3, (start + batch.triangle_counts[part]) * 3))
      (shift ? point.fromArray(original, vertex * 3).add(shift) : point.setScalar(0)).toArray(places, vertex * 3);
  });
}

function startsOf(counts) {
  let total = 0;
  return counts.map((count) => (total += count) - count);
}

function vertexColors(geometry, counts, colors) {
  const values = new Float32Array(geometry.attributes.position.count * 3);
  startsOf(counts).forEach((start, part) => {
    for (const vertex of geometry.index.array.subarray(start * 3, (start + counts[part]) * 3))
      colors[part].toArray(values, vertex * 3);
  });
  return new THREE.BufferAttribute(values, 3);
}

/** Every copy's own segments, since lines that have a width can't be drawn as copies. */
function placedSegments(segments, shifts, count, colors) {
  const positions = new Float32Array(count * 6);
  const shades = colors && new Float32Array(count * 6);
  const [point, matrix] = [new THREE.Vector3(), new THREE.Matrix4()];
  let written = 0;
  for (const { batch, matrices, points } of segments) {
    const starts = startsOf(batch.segment_counts);
    batch.items.forEach((item, position) => {
      if (!shifts[item]) return;
      const part = matrices ? 0 : position;
      if (matrices) matrix.fromArray(matrices, position * 16);
      else matrix.makeTranslation(shifts[item]);
      for (let at = starts[part] * 6; at < (starts[part] + batch.segment_counts[part]) * 6; at += 3, written += 3) {
        point.fromArray(points, at).applyMatrix4(matrix).toArray(positions, written);
        if (colors) colors[item].toArray(shades, written);
      }
    });
  }
  return { positions, shades };
}
