// How numbers, times and statements are written. The desk shares it: dom.js says how.

import { html, theirs } from "./dom.js";

export const STATUSES = {
  current: "This is the fact.",
  live: "It counts towards the score.",
  conflict: "It holds, but another value wins.",
  denied: "It is asserted, but its denial wins.",
  upheld: "This denial stands.",
  overruled: "This denial loses to the value that it denies.",
  restated: "Its own source later gave it another end.",
  cancelled: "Its own source called it off before it started.",
  contested: "It wins, but there is evidence against it.",
  faded: "Its score has decayed below the least that counts.",
  unsupported: "What is left of it has too little support.",
  future: "It has not started yet.",
  ended: "Its window has closed.",
  overtaken: "Another value or a denial ended it.",
  expired: "Its time to live ran out.",
  outdated: "A later publication dropped its quote.",
  candidate: "It waits for support, a worker or a reviewer.",
  rejected: "A reviewer or the vocabulary rejected it.",
};
export const STANCES = {
  began: "It says when this began, and not whether it still holds.",
  denied: "It denies the value.",
  implied: "It denies the value from the end that it gives.",
};

export const number = (n) => n.toLocaleString("en");
export const counted = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const share = (n) => (n == null ? "" : n > 0 && n < 0.005 ? "<0.01" : n.toFixed(2));
export const day = (time) => new Date(time).toISOString().split("T")[0];
export const moment = (time) =>
  new Date(time)
    .toISOString()
    .replace(/T00:00:00.000Z|:..\..*/, "")
    .replace(/T(.*)/, " $1 UTC");

// A bare year or month is written as it was stated. As an end, it is the last one that is included.
export function period({ valid_from: from, from_precision: fromPrecision, until, until_precision: untilPrecision }) {
  const cuts = { year: -6, month: -3 };
  const start = from != null && day(from).slice(0, cuts[fromPrecision]);
  const end = until != null && day(cuts[untilPrecision] ? until - 1 : until).slice(0, cuts[untilPrecision]);
  if (!start) return end ? `until ${end}` : "no stated dates";
  if (!end) return `from ${start}`;
  return start === end ? start : `${start} to ${end}`;
}

// Text is in quotation marks, so that 1, "1" and an entity named 1 can be told apart.
export const literal = ({ value, value_type: type, unit }) =>
  (type === "string" ? `“${value}”` : value) + (unit ? ` ${unit}` : "");
export const negation = (value) => (value.is_denial ? "not " : "");
export const objectText = (value) => negation(value) + (value.object?.name ?? literal(value));
export const asSentence = (reason) => `${reason[0].toUpperCase()}${reason.slice(1)}.`;
export const sentence = (value) => `${value.subject.name} ${value.predicate} ${objectText(value)}`;
export const titleOf = (text) => text.title || text.document_id;

export const badge = (status) => html("span", { class: `badge ${status}`, title: STATUSES[status] }, status);
export const standing = (value) => badge(value.is_contested ? "contested" : value.status);
export const topic = (value) => [theirs(value.subject.name), " ", theirs(value.predicate, "predicate")];
export const statement = (value) => [topic(value), " ", theirs(objectText(value))];
