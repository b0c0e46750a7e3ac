// The drawing, which covers the model while it is open. It is made only then, since it takes longer than a build.

import { button, byId, counted, el, fill, isTyping, prose } from "./dom.js";
import { download } from "./downloads.js";
import { Lane } from "./lane.js";

const FORMATS = [".pdf", ".dxf", ".svg"];
const CLOSE_UP = 2.5;

export function showSheets(session) {
  const [pages, words] = [byId("pages"), byId("sheets-words")];
  const lane = new Lane(
    () => (byId("sheets").ariaBusy = lane.busy),
    (error) => (fill(pages), fill(words, el("span.error", {}, prose(error.message)))),
  );
  const close = () => session.update({ drafting: false });
  byId("show-sheets").onclick = () => session.update({ drafting: !session.drafting });
  byId("close-sheets").onclick = close;
  addEventListener("keydown", (event) => event.key === "Escape" && !isTyping(event) && close());

  let hadOnlyDrawing = false;
  session.watch(
    (now) => [now.good],
    (built) => {
      byId("show-sheets").hidden = !built?.drawable;
      const formats = session.backend.live ? FORMATS.filter((extension) => built?.drawable?.includes(extension)) : [];
      // Only a PDF also draws the solids that the plan has no drawing of.
      const save = (extension) => download(session, extension, extension === ".pdf" ? [] : built.sheets);
      const offer = (extension) => button(extension.slice(1).toUpperCase(), () => save(extension));
      fill(byId("sheet-formats"), formats.map(offer));
      if (!built) return;
      // A plan that outputs only a drawing has no model to look at.
      const hasOnlyDrawing = Boolean(built.drawable && !built.layers.length);
      const changed = hasOnlyDrawing !== hadOnlyDrawing;
      hadOnlyDrawing = hasOnlyDrawing;
      if (changed || !built.drawable) session.update({ drafting: hasOnlyDrawing });
    },
  );

  let drawn = null;
  session.watch(
    (now) => [now.drafting, now.good, now.good !== now.latest],
    (open, built, stale) => {
      byId("sheets").hidden = !open;
      byId("show-sheets").ariaPressed = open;
      pages.classList.toggle("stale", stale);
      for (const offer of byId("sheet-formats").children) offer.disabled = stale;
      if (!open || !built?.drawable || built === drawn) return;
      fill(words, "Drawing…");
      lane.run(async (signal) => {
        const { sheets, warnings } = await session.backend.ask("sheets", built.question, signal);
        drawn = built;
        fill(pages, sheets.map(page));
        fill(words, prose([counted(sheets.length, "sheet"), ...warnings].join("; ")));
      });
    },
  );

  // A click enlarges the sheets about the place that is clicked, and another puts them back.
  pages.onclick = ({ target, offsetX, offsetY, clientX, clientY }) => {
    if (target === pages) return;
    const [across, down] = [offsetX / target.width, offsetY / target.height];
    pages.style.setProperty("--zoom", pages.classList.toggle("close") ? CLOSE_UP : 1);
    const { left, top, width, height } = target.getBoundingClientRect();
    pages.scrollBy(left + across * width - clientX, top + down * height - clientY);
  };
}

// As an image, a sheet can run no script, whatever text is on it.
const page = ({ title, svg }) => el("img", { alt: `The drawing of ${title}`, src: `data:image/svg+xml;base64,${svg}` });
