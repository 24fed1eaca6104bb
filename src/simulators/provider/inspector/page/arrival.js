// How much of a scripted reply a broken or unfinished stream has carried, read from the response itself.

// Under these names the wires stream a text in pieces.
const PIECES = new Set(["text", "content", "refusal", "thinking", "reasoning", "reasoning_content", "delta"]);

/** For each block: how many of its characters were sent, or for a call whether it was begun. Null when unknown. */
export function arrival({ reply, response, status, shortened }) {
  if (status === null) return reply.map(() => 0);
  if (shortened || !response || response.truncated || !/^data:/m.test(response.body)) return null;
  const pieces = [...response.body.matchAll(/(?:^|\n)data:([^\n]*)/g)].flatMap(([, data]) => piecesIn(data));
  let next = 0;
  return reply.map(({ say, think, call }) => {
    if (call) return Number(response.body.includes(JSON.stringify(call.name)));
    const whole = say ?? think ?? "";
    let sent = 0;
    for (let place = next; place < pieces.length && sent < whole.length; place++) {
      if (whole.startsWith(pieces[place], sent)) [sent, next] = [sent + pieces[place].length, place + 1];
    }
    return sent;
  });
}

function piecesIn(data) {
  const pieces = [];
  try {
    JSON.parse(data, (name, value) => {
      if (value && typeof value === "string" && PIECES.has(name)) pieces.push(value);
      return value;
    });
  } catch {
    // `[DONE]`, or a frame that was cut or is garbage.
  }
  return pieces;
}
