// Asking for a part or a change in words, following the run, and taking or leaving what it proposes.

import { button, byId, counted, el, fill, fillOrHide, note, prose, toast } from "./dom.js";

const DIFF_STYLES = { "+": "added", "-": "removed", "@": "dim" };

export function showAsking(session, draft) {
  if (!session.backend.live) return;
  const log = byId("conversation");
  session.watch(
    (now) => [now.conversation, Boolean(now.text.trim())],
    (conversation, hasPlan) => {
      if (!conversation) return;
      const { running, proposal, unavailable } = conversation;
      const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 40;
      fill(log, unavailable ? note({ ...unavailable, severity: "warning" }) : account(conversation, hasPlan));
      fillOrHide(byId("decision"), !running && conversation.log.length > 0 && decision(session, draft));
      byId("composer").disabled = Boolean(unavailable);
      byId("send").hidden = running;
      byId("stop").hidden = !running;
      byId("tab-ask").classList.toggle("pending", running || Boolean(proposal));
      const subject = proposal ? "Answer, or ask for more" : hasPlan ? "Ask for a change" : "Describe a part";
      byId("words").placeholder = subject;
      if (atEnd) log.scrollTop = log.scrollHeight;
    },
  );
  session.watch(
    (now) => [now.panel],
    () => (log.scrollTop = log.scrollHeight),
  );
  showComposer(session);
}

const complain = (error) => toast(error.message, "error");

function account({ log, attempt, problems, running, tokens }, hasPlan) {
  if (!log.length) {
    const what = hasPlan ? "Say what should change. Click a face first to speak of it." : "Say what to make.";
    return el("p.dim", {}, `${what} The file changes only when you accept what is proposed.`);
  }
  return [
    log.map(({ speaker, text }) => el(`div.said.${speaker}`, {}, prose(text))),
    attempt && attemptParts(attempt),
    problems.map((problem) => note(problem)),
    el("p.dim", {}, running && "Working… ", counted(tokens, "token")),
  ];
}

function attemptParts({ note: remark, diff, problems, changed, verdict }) {
  const lines = diff.map((line) => el(`code.${DIFF_STYLES[line[0]] ?? ""}`, {}, line));
  return [
    remark && el("p", {}, el("b", {}, "Planner "), prose(remark)),
    el("div.diff", {}, lines),
    problems.map((problem) => note(problem)),
    changed.map((message) => note({ severity: "warning", message })),
    verdict && verdictCard(verdict),
  ];
}

function verdictCard({ summary, scores, findings, question, overruled }) {
  const marks = Object.entries(scores).map(([aspect, score]) => el("span", {}, `${aspect} ${score}/5`));
  return [
    el("p", {}, el("b", {}, "Critic "), prose(`${summary} ${overruled}`)),
    el("div.dim.facts", {}, marks),
    findings.map(({ severity, step, problem, fix }) =>
      note({ severity: severity === "major" ? "error" : "warning", code: step, message: problem, hint: fix }),
    ),
    question && el("p", {}, el("b", {}, "Question "), prose(question)),
  ];
}

function decision(session, draft) {
  const { proposal, base } = session.conversation;
  const discard = () => session.backend.ask("discard").catch(complain);
  if (!proposal) return [el("span.dim", {}, "Nothing is proposed."), button("Clear", discard)];
  const accept = async () => {
    for (const choice of byId("decision").querySelectorAll("button")) choice.disabled = true;
    const clean = await draft.include(base, proposal.text, "the proposal");
    await session.backend.ask("accept");
    session.update({ panel: "plan" });
    if (clean) await draft.save(false).then(() => toast(`Saved ${session.file.name}`));
  };
  const title = proposal.sound ? "Write it to the file" : "It has errors, or wasn't built";
  return [
    el("span", {}, `This plan is ${proposal.standing}.`),
    button("Discard", discard),
    button("Accept", () => accept().catch(complain), { className: "primary", disabled: !proposal.sound, title }),
  ];
}

function showComposer(session) {
  const words = byId("words");
  let pictures = [];
  const showAttached = () => {
    const { face } = session;
    const without = (picture) => () => attach(pictures.filter((other) => other !== picture));
    fillOrHide(
      byId("attached"),
      face && chip(`${face.facts[0]} of ${face.name}`, () => session.pick(null)),
      pictures.map((picture) => chip(picture.name, without(picture))),
    );
  };
  const attach = (files) => {
    pictures = files;
    showAttached();
  };
  const send = async () => {
    if (!words.value.trim()) return;
    const context = [session.face && aboutFace(session.face), aboutValues(session.given)];
    const request = [words.value.trim(), ...context].filter(Boolean).join("\n\n");
    const question = { words: request, text: session.text, pictures: await Promise.all(pictures.map(encoded)) };
    await session.backend.ask("ask", question);
    words.value = "";
    attach([]);
  };
  session.watch((now) => [now.face], showAttached);
  byId("send").onclick = () => send().catch(complain);
  byId("stop").onclick = () => session.backend.ask("stop").catch(complain);
  byId("attach").onclick = () => byId("pictures").click();
  byId("pictures").onchange = ({ target }) => {
    attach([...pictures, ...target.files]);
    target.value = "";
  };
  words.onpaste = words.ondrop = (event) => {
    const { files } = event.clipboardData ?? event.dataTransfer;
    if (!files.length) return;
    event.preventDefault();
    attach([...pictures, ...files]);
  };
  words.onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    byId("send").click();
  };
}

const chip = (label, remove) =>
  el("span.chip", {}, label, button("✕", remove, { className: "close", ariaLabel: `Leave out ${label}` }));

function aboutFace({ name, facts, at, queries, trail }) {
  const makers = trail.map(({ verb, op, line }) => `${verb.toLowerCase()} \`${op}\` on line ${line}`);
  const selected = queries.map(([query, steps]) => `\`${query}\` in \`${steps.join("` or `")}\``);
  const face = `the face of \`${name}\` at ${at} (${facts.join(", ")})`;
  // No query finds a part of a mesh.
  const found = selected.length ? ` It is ${selected.join(", and ")}.` : "";
  return `This is about ${face}, ${makers.join(" and ")}.${found}`;
}

/** The models see the plan with its defaults, and the person sees it with these. */
function aboutValues(given) {
  const values = Object.entries(given).map(([name, literal]) => `\`${name} = ${literal}\``);
  return values.length > 0 && `I am looking at the plan with ${values.join(", ")}.`;
}

function encoded(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, data: reader.result.split(",")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name} can't be read`));
    reader.readAsDataURL(file);
  });
}
