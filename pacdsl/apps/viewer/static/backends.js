// Where answers come from: a server, or the report's own text.

export class Server {
  live = true;

  constructor(key) {
    this.headers = { "Content-Type": "application/json", ...(key && { RhinoComputeKey: key }) };
  }

  async send(name, question, signal) {
    const request = { method: "POST", headers: this.headers, body: JSON.stringify(question ?? {}), signal };
    const reply = await fetch(`/api/${name}`, request).catch(() => {
      throw new Error("the server doesn't answer");
    });
    if (reply.ok) return reply;
    const refusal = await reply.json().catch(() => null);
    throw new Error(refusal?.errors[0] ?? `the server failed with status ${reply.status}`);
  }

  async ask(name, question, signal) {
    return (await this.send(name, question, signal)).json();
  }

  /** For an answer with layers. The drawings of those in `held` aren't sent again. */
  async draw(name, question, held, signal) {
    const drawings = drawingsOf(held);
    return completed(await this.ask(name, { ...question, known: [...drawings.keys()] }, signal), drawings);
  }
}

export class Report {
  live = false;

  constructor(answers) {
    this.answers = answers;
    this.drawings = drawingsOf([answers.build, ...Object.values(answers.moments)].flatMap((view) => view.layers));
  }

  async ask(name, question) {
    const { source, listing, build, moments, faces, sheets } = this.answers;
    const answer = {
      source: () => source,
      listing: () => listing,
      build: () => build,
      sheets: () => sheets,
      moment: () => moments[question.id],
      face: () => faces[question.layer]?.[question.item]?.[question.index],
    }[name]();
    if (answer) return answer;
    throw new Error(
      `This report leaves out that ${name === "face" ? "face" : "step"}; \`pacdsl view\` shows them all.`,
    );
  }

  async draw(name, question) {
    return completed(await this.ask(name, question), this.drawings);
  }
}

/** An array that came in base64. */
export function unpack(text, Type) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let index = 0; index < binary.length; index++) bytes[index] = binary.charCodeAt(index);
  return new Type(bytes.buffer);
}

const drawingsOf = (layers) =>
  new Map(layers.filter((layer) => layer.drawing).map((layer) => [layer.key, layer.drawing]));

function completed(answer, drawings) {
  for (const layer of answer.layers ?? []) layer.drawing ??= drawings.get(layer.key);
  return answer;
}
