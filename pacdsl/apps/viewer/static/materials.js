// How each role looks. Materials are shared and kept, so that a rebuild compiles no shader.

import * as THREE from "./vendor/three.min.js";

const PLAIN = "#a8bdd4";
export const ADDED = "#5ccb8f";
const CURVE = "#3f7fd8";
/** Of an item of a drawing; by default the middle one, which stands best for a gradient. */
export const colorOf = ({ colors, kind }, item = colors.length >> 1) =>
  colors[item] ?? (kind === "curve" ? CURVE : PLAIN);
/** One hatch covers all of a drawing's items, so it takes their colour only if they share one. */
export const cutColorOf = (drawing) => (new Set(drawing.colors).size > 1 ? PLAIN : colorOf(drawing));
/** Holds the section's plane while there is one. */
export const clippingPlanes = [];

// `through` is seen through whatever is in front. The colours are also those of the legend, in parts.css.
const LOOKS = {
  model: { edge: "#16202c", edgeOpacity: 0.9 },
  added: { color: ADDED, edge: "#0d4d2c" },
  removed: { color: "#f2554d", opacity: 0.3, edge: "#d92d24", edgeOpacity: 0.6, through: true },
  matched: { color: "#ffab1a", opacity: 0.45, edge: "#ff9500", width: 3.5, through: true },
  context: { color: "#8a97a8", opacity: 0.08, edge: "#8a97a8", edgeOpacity: 0.5 },
  picked: { color: "#ff4fa8", opacity: 0.75 },
};

// Edges are fine where they are dense, and at full strength they would darken the faces.
const FINE_EDGE_OPACITY = 0.55;

const made = new Map();

function kept(key, Material, settings) {
  if (!made.has(key)) made.set(key, Object.assign(new Material(settings), { clippingPlanes }));
  return made.get(key);
}

export function surfaceMaterial(role, ownOpacity, vertexColors) {
  const { color = "#ffffff", opacity = ownOpacity, through } = LOOKS[role];
  // Faces step back a little, so that the edges on them are whole.
  const offset = role === "picked" ? 0.5 : 1.5;
  return kept(`surface ${role} ${opacity} ${vertexColors}`, THREE.MeshPhongMaterial, {
    color,
    opacity,
    vertexColors,
    specular: "#2a2a2a",
    shininess: 36,
    side: THREE.DoubleSide,
    transparent: opacity < 1,
    depthWrite: opacity === 1,
    depthTest: !through,
    polygonOffset: true,
    polygonOffsetFactor: offset,
    polygonOffsetUnits: offset * 2,
  });
}

/** With no `width`, the lines are the graphics card's own: one pixel wide, and far cheaper. */
export function lineMaterial(role, width, vertexColors) {
  const look = LOOKS[role];
  const settings = {
    color: vertexColors ? "#ffffff" : look.edge,
    opacity: vertexColors ? 1 : (look.edgeOpacity ?? 1) * (width < 1 ? FINE_EDGE_OPACITY : 1),
    vertexColors,
    transparent: true,
    depthWrite: false,
    depthTest: !look.through,
  };
  const key = `line ${role} ${width} ${vertexColors}`;
  if (!width) return kept(key, THREE.LineBasicMaterial, settings);
  return kept(key, THREE.LineMaterial, { ...settings, linewidth: look.width ?? width });
}

/** Together, the two sides count how many solids each pixel of the section's plane is inside. */
export function countingMaterial(side) {
  const count = side === THREE.BackSide ? THREE.IncrementWrapStencilOp : THREE.DecrementWrapStencilOp;
  return kept(`counting ${side}`, THREE.MeshBasicMaterial, {
    side,
    colorWrite: false,
    depthWrite: false,
    depthTest: false,
    stencilWrite: true,
    stencilFunc: THREE.AlwaysStencilFunc,
    stencilZPass: count,
  });
}

/** Hatches where that count isn't 0, and clears it. */
export function capMaterial(color) {
  const material = kept(`cap ${color}`, THREE.MeshBasicMaterial, {
    color,
    side: THREE.DoubleSide,
    stencilWrite: true,
    stencilFunc: THREE.NotEqualStencilFunc,
    stencilZFail: THREE.ReplaceStencilOp,
    stencilZPass: THREE.ReplaceStencilOp,
  });
  return Object.assign(material, { clippingPlanes: null, onBeforeCompile: hatch });
}

function hatch(shader) {
  const stripe = `step(0.2, fract((gl_FragCoord.x - gl_FragCoord.y) / ${(9 * devicePixelRatio).toFixed(1)}))`;
  const include = "#include <color_fragment>";
  shader.fragmentShader = shader.fragmentShader.replace(
    include,
    `${include}\ndiffuseColor.rgb *= mix(0.18, 0.62, ${stripe});`,
  );
}
