// Requests to /v1, with the reviewer's token.

const TOKEN = "claim-ledger token";

export const token = {
  get: () => localStorage.getItem(TOKEN),
  set: (text) => localStorage.setItem(TOKEN, text),
  forget: () => localStorage.removeItem(TOKEN),
  // A storage event has no key when everything was cleared.
  isNamedBy: (key) => key === TOKEN || key === null,
};

// What the server answered instead of a result. `kind` is the name of the error, such as "NotFound".
export class Refusal extends Error {
  constructor(status, { error, message, field }) {
    super(message);
    Object.assign(this, { status, kind: error, field });
  }
}

// A number that a double cannot hold. As text and as JSON it keeps every digit.
class Exact extends Number {
  #text;
  constructor(text) {
    super(text);
    this.#text = text;
  }
  toString = () => this.#text;
  toJSON = () => JSON.rawJSON(this.#text);
  [Symbol.toPrimitive] = (hint) => (hint === "number" ? Number(this.#text) : this.#text);
}

const digits = (text) => text.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

function exactly(_key, value, context) {
  if (typeof value !== "number") return value;
  const [written, shown] = [context.source, String(value)];
  const isKept = digits(written) === digits(shown) && (/e/i.test(written) || !/e/.test(shown));
  return isKept ? value : new Exact(written);
}

export const parse = (text) => JSON.parse(text, exactly);

// Empty arguments are left out, and a list repeats its name.
export function queryOf(args = {}) {
  const query = new URLSearchParams();
  for (const [name, given] of args instanceof URLSearchParams ? args : Object.entries(args))
    for (const value of [given].flat()) if (value != null && value !== "") query.append(name, value);
  return query.size ? `?${query}` : "";
}

let reads = new AbortController();

// Ends the reads of the view that is being left, so that none of them can draw over the next. Writes go on.
export function abandonReads() {
  reads.abort();
  reads = new AbortController();
  return reads.signal;
}

// The response itself, for a route that does not take or give plain JSON.
export async function request(name, args, { headers, ...options } = {}) {
  const sent = token.get();
  const response = await fetch(`/v1/${name}${queryOf(args)}`, {
    ...options,
    headers: { ...headers, Authorization: `Bearer ${sent}` },
  }).catch((error) => {
    if (error.name === "AbortError") throw error;
    throw new Refusal(0, { message: "The server did not answer. Check that it is running, and try again." });
  });
  if (response.ok) return response;
  const isOurs = response.headers.get("Content-Type")?.startsWith("application/json");
  const told = isOurs ? await response.json() : {};
  const refusal = new Refusal(response.status, { message: `The server failed (${response.status}).`, ...told });
  if (response.status === 401 && sent === token.get()) dispatchEvent(new CustomEvent("signedout", { detail: refusal }));
  throw refusal;
}

const resultOf = async (response) => parse((await response.text()) || "null");

export const get = async (name, args) => resultOf(await request(name, args, { signal: reads.signal }));

export async function post(name, args = {}) {
  const options = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(args) };
  return resultOf(await request(name, {}, options));
}
