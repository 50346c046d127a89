// The settings of an upload, and the server's messages about them in a reviewer's words.

import { html } from "../../report/dom.js";
import { choice } from "./parts.js";
import { me } from "./shell.js";

export const text = (name, attributes) => html("input", { name, autocomplete: "off", ...attributes });
// The server's messages name the command line's options. Each field has its label, that option and its control.
export const FIELDS = {
  source_id: ["Source", "--source", () => text("source_id", { placeholder: "files" }), "Who says this, such as a newspaper"],
  published_at: ["Published on", "--published-at", () => text("published_at", { type: "date" }), "If the file does not say"],
  policy_scope: ["Scopes", "--scope", () => text("policy_scope", { placeholder: me.scopes?.join(", ") ?? "default" }), "Only those who hold all of these see it"],
  key: ["Subject column", "--key", () => text("key"), "If each row is about one thing, and each other column is a fact about it"],
  text_column: ["Text column", "--text-column", () => text("text_column"), "If each row is a document"],
  dates: ["Dates", "--dates", () => choice("dates", { "": "Ask me", "day-first": "Day first: 31/01", "month-first": "Month first: 01/31" })],
  decimal: ["Decimal mark", "--decimal", () => choice("decimal", { "": "Ask me", point: "A point: 1.5", comma: "A comma: 1,5" })],
  value_type: ["Values are", "--value-type", () => choice("value_type", { "": "As they look", text: "All text", number: "All numbers" })],
  encoding: ["Encoding", "--encoding", () => text("encoding", { placeholder: "UTF-8" }), "Older Windows files have cp1252"],
  sheet: ["Sheet", "--sheet", () => text("sheet", { placeholder: "All of them" })],
  ignore_columns: ["Columns to leave out", "--ignore-column", () => text("ignore_columns"), "With commas between them"],
  null: ["Cells that mean no value", "--null", () => text("null", { placeholder: "such as NULL" })],
  document_id: ["Table that it replaces", "--document-id", () => text("document_id"), "The id of a stored table"],
};
// What the desk has no control for, or says another way. They are applied in order.
const REWORDINGS = [
  [/^replace: /, ""],
  [/^body: it/, "The file"],
  [
    /Claims need subject_id.*/s,
    "If each row is a fact, head the columns subject, predicate and value. If each row is about one thing, give the column that names it " +
      "as --key. If each row is a text, give its column as --text-column.",
  ],
  ["give exactly one of object_id and value", "its value is empty, or it has both a value and an object"],
  [/no such field; give --column .*/s, "no such column is known; rename it in the file, or list it in --ignore-column"],
  [/no such field(?=;)/, "no such column is known"],
  [/add it, or give --column .*/s, "add it, or give one of your columns that name"],
  ["choose with --column NAME=PREDICATE", "rename or remove one of those columns"],
  [/load the file with --column .*/s, "give the column its earlier name, and drop the file again."],
  ["only a reviewer may load it; give --as-reviewer", "it records a decision, and a file that is added here cannot"],
  [/only a reviewer may load a claim as \w+; leave it out, or load as one/, "a file that is added here cannot decide a claim; remove this column"],
  [/: to end them, give --allow-empty\./, ". To end them, retract the earlier table."],
  ["load its header alone with that --document-id and --allow-empty", "retract that table"],
  [" stay until --prune", " stay"],
  ["give `load` or `ingest` its --encoding", "give --encoding"],
  ["give --dates day-first or --dates month-first", "say under --dates whether the day or the month comes first"],
  ["give --decimal point or --decimal comma", "say under --decimal whether it is a point or a comma"],
  ["give --decimal point", "set --decimal to a point"],
  ["load the file again with --decimal comma", "set --decimal to a comma, and drop the file again"],
  [/(?:give )?--value-type text/g, "set --value-type to “All text”"],
  [/give --null (.*?)(?=, or set --value-type|$)/s, "put $1 under --null"],
  [/choose with (--[a-z-]+) from:/, "give one of these as $1:"],
  [/([\d,]+) (\w+)\(s\)/g, (_, count, noun) => `${count} ${noun}${count === "1" ? "" : "s"}`],
];

export function inDeskWords(message) {
  const labels = new Map(Object.values(FIELDS).map(([label, option]) => [option, `“${label}”`]));
  return REWORDINGS.reduce((said, rewording) => said.replace(...rewording), message)
    .replace(/^\w+(?=: )/, (name) => (Object.hasOwn(FIELDS, name) ? `“${FIELDS[name][0]}”` : name))
    .replace(/(?<=^|\s)--[a-z-]+/g, (option) => labels.get(option) ?? option);
}

// The fields that might mend what these messages tell of.
export const fieldsNamedIn = (messages) =>
  Object.keys(FIELDS).filter((name) => messages.some((each) => inDeskWords(each).includes(`“${FIELDS[name][0]}”`)));
