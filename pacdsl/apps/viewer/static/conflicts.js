// Where a merge, this page's or Git's, has left two versions of some lines.

const CONFLICT = /^(<{7} (.*))\n([^]*?)^={7}\n([^]*?)^>{7} (.*)\n?/gm;

/** Whether this page's own merge is still to be settled. merging.py writes this marker. */
export const isUnsettled = (text) => /^<{7} this page$/m.test(text);

/** A diagnostic for each, since the checker would take every marker for a mistake of its own. */
export function conflictsIn(text) {
  return [...text.matchAll(CONFLICT)].map(({ 0: whole, 1: marker, 2: us, 3: ours, 4: theirs, 5: them, index }) => {
    const before = text.slice(0, index);
    const [line, start] = [before.split("\n").length, [...before].length];
    const keep = (label, kept) => ({ label, edits: [{ start, end: start + [...whole].length, text: kept }] });
    return {
      severity: "error",
      code: "conflict",
      message: `${us} and ${them} changed the same lines`,
      hint: "keep one version, or edit them and delete the three marker lines",
      ...{ here: true, line, column: 1, end_line: line, end_column: marker.length + 1 },
      choices: [keep("Keep the first", ours), keep("Keep the second", theirs)],
    };
  });
}
