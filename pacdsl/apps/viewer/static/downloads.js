// The menu of formats. A file is made from the text and values that the page shows.

import { button, byId, el, fill, toast } from "./dom.js";

const REPORT = ".html";
const FORMATS = {
  ".step": ["STEP", "exact, for any CAD"],
  ".3dm": ["Rhino", "exact, with layers"],
  ".stl": ["STL", "for printing"],
  ".3mf": ["3MF", "for printing, in colour"],
  ".glb": ["glTF", "for the web and renderers"],
  ".dxf": ["DXF", "flat outlines or a drawing"],
  ".svg": ["SVG", "flat outlines or a drawing"],
  ".pdf": ["Drawing", "for the workshop"],
  ".xlsx": ["Workbook", "every table"],
  ".csv": ["CSV", "one table"],
  ".png": ["Picture", "standard views"],
  [REPORT]: ["Report", "this page, as one file"],
};

export function showDownloads(session) {
  /** The names of the outputs that files leave out. It outlasts a rebuild. */
  const without = new Set();

  function offer(latest) {
    byId("download").disabled = !latest?.ok || Boolean(latest.empty);
    byId("download").title = latest?.ok ? "" : "A plan with errors writes no files";
    const outputs = latest?.formats ?? [];
    const chosen = outputs.filter(([name]) => outputs.length === 1 || !without.has(name));
    const limit = chosen.length < outputs.length ? chosen.map(([name]) => name) : [];
    const entries = Object.entries(FORMATS).map(([extension, [name, use]]) => {
      const label = [el("b", {}, name), el("span.dim", {}, use), el("code", {}, extension)];
      if (extension === REPORT) return button(label, () => download(session, extension));
      const disabled = !chosen.some(([, suited]) => suited.includes(extension));
      return button(label, () => download(session, extension, limit), { disabled });
    });
    const boxes = outputs.map(([name]) => {
      const onchange = ({ target }) => {
        without[target.checked ? "delete" : "add"](name);
        offer(latest);
      };
      return el("label", {}, el("input", { type: "checkbox", checked: !without.has(name), onchange }), name);
    });
    fill(byId("formats"), boxes.length > 1 && el("fieldset", {}, el("legend.dim", {}, "Include"), boxes), entries);
  }

  session.watch((now) => [now.latest], offer);
}

/** With no `outputs`, the file holds them all. */
export async function download(session, extension, outputs = []) {
  const name = session.file.name.replace(/\.[^.]*$/, "") + extension;
  byId("formats").hidePopover();
  toast(`Writing ${name}…`);
  try {
    const reply = await session.backend.send("download", { ...session.question, extension, outputs });
    const href = URL.createObjectURL(await reply.blob());
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    const warnings = JSON.parse(reply.headers.get("X-Warnings"));
    toast(warnings.join("; ") || `Downloaded ${name}`, warnings.length ? "warning" : "");
  } catch (error) {
    toast(error.message, "error");
  }
}
