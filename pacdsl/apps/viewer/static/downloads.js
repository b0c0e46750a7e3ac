// The menu of formats. A file is made from the text and values that the page shows.

import { button, byId, el, fill, toast } from "./dom.js";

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
  ".html": ["Report", "this page, as one file"],
};

export function showDownloads(session) {
  session.watch(
    (now) => [now.latest],
    (latest) => {
      byId("download").disabled = !latest?.ok || latest.empty;
      byId("download").title = latest?.ok ? "" : "A plan with errors writes no files";
      const entries = Object.entries(FORMATS)
        .filter(([extension]) => latest?.extensions?.includes(extension))
        .map(([extension, [name, use]]) =>
          button(
            [el("b", {}, name), el("span.dim", {}, use), el("code", {}, extension)],
            () => download(session, extension),
            {
              disabled: !latest?.formats?.includes(extension),
            },
          ),
        );
      fill(byId("formats"), entries);
    },
  );
}

export async function download(session, extension) {
  const name = session.file.name.replace(/\.[^.]*$/, "") + extension;
  byId("formats").hidePopover();
  toast(`Writing ${name}…`);
  try {
    const reply = await session.backend.send("download", { ...session.question, extension });
    const href = URL.createObjectURL(await reply.blob());
    el("a", { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
    const warnings = JSON.parse(reply.headers.get("X-Warnings"));
    toast(warnings.join("; ") || `Downloaded ${name}`, warnings.length ? "warning" : "");
  } catch (error) {
    toast(error.message, "error");
  }
}
