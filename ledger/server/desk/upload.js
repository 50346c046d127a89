// Dropping in files, and watching them load.

import { html, put, theirs } from "../../report/dom.js";
import { counted, number } from "../../report/words.js";
import { Refusal, parse, post, request } from "./api.js";
import { bindKeys } from "./keys.js";
import { button, dotted, field, form, link, page, statementIn, upTo } from "./parts.js";
import { me, problem } from "./shell.js";
import { FIELDS, fieldsNamedIn, inDeskWords, text } from "./upload_fields.js";

const PROBLEMS_SHOWN = 100;
const LOOK_MS = 1000;
const LONGEST_LOOK_MS = 10_000;
const STALLED_MS = 30_000;
// How the refusal of a vocabulary ends, if it does not cover what is stored.
const CLASH = /\. [^.]*rules in force,? with --vocabulary add.*/s;
const ALWAYS_SHOWN = ["source_id", "published_at", "policy_scope"];
const LISTS = ["policy_scope", "ignore_columns", "null"];

// The files' cards outlast the view, so that a reviewer can look elsewhere while they load.
let cards = { owner: null };
// One file is sent at a time, since claims must follow the documents that they cite.
let turn = Promise.resolve();
let sending = 0;
addEventListener("beforeunload", (event) => sending && event.preventDefault());

export async function show(main, _params, signal) {
  const owner = JSON.stringify(me);
  if (cards.owner !== owner) cards = { owner, list: html("div", { class: "stack" }) };
  const settings = html("div", { class: "panel stack" }, fields({}, ALWAYS_SHOWN, "How to read a table"));
  const take = (files) => [...files].sort((a, b) => rank(a) - rank(b)).forEach((file) => cards.list.prepend(card(file, valuesOf(settings))));
  const onchange = ({ target }) => {
    take(target.files);
    target.value = "";
  };
  const chooser = html("input", { type: "file", multiple: "", hidden: "", onchange });
  const zone = html(
    "div",
    { class: "drop" },
    html("p", { class: "said" }, "Drop files here"),
    html("p", {}, button("Choose files", () => chooser.click(), "primary"), chooser),
    html("p", { class: "muted" }, "Documents: PDF, Word, text, Markdown, HTML. Tables: CSV, Excel, JSON, Parquet."),
  );
  for (const name of ["dragover", "dragleave", "drop"])
    addEventListener(
      name,
      (event) => {
        if (!event.dataTransfer.types.includes("Files")) return;
        event.preventDefault();
        zone.classList.toggle("over", name === "dragover");
        if (name === "drop") take(event.dataTransfer.files);
      },
      { signal },
    );
  bindKeys({ o: ["Choose files", () => chooser.click()] });
  put(main, page(html("h1", {}, "Add files"), settings, zone, cards.list));
}

// The files of a load folder, in the order in which they depend on each other.
function rank({ name }) {
  const order = ["vocabulary", "sources", "documents", "entities", "events", "claims"];
  const at = order.indexOf(name.toLowerCase().split(".")[0]);
  return at < 0 ? order.length : at;
}

function fields(values, shown, summary) {
  const one = (name) => {
    const [label, , make, hint] = FIELDS[name];
    return field(label, Object.assign(make(), { value: values[name] ?? "" }), hint);
  };
  const others = Object.keys(FIELDS).filter((name) => !shown.includes(name));
  return [
    html("div", { class: "fields" }, shown.map(one)),
    html("details", {}, html("summary", {}, summary), html("div", { class: "fields" }, others.map(one))),
  ];
}

const valuesOf = (holder) => Object.fromEntries([...holder.querySelectorAll("[name]")].map(({ name, value }) => [name, value.trim()]));

function card(file, firstValues) {
  const body = html("div", { class: "stack", role: "status" });
  const element = html("section", { class: "panel stack file", tabindex: -1 }, html("h2", {}, theirs(file.name)), body);
  const owner = cards.owner;
  const isWanted = () => owner === JSON.stringify(me);

  function start(values, more = {}) {
    if (element.contains(document.activeElement)) element.focus();
    put(body, html("p", { class: "muted" }, "Waiting for its turn…"));
    sending++;
    turn = turn.then(() => isWanted() && load(values, more)).finally(() => sending--);
  }

  async function load(values, more) {
    const again = (messages) => {
      const named = fieldsNamedIn(messages);
      const retry = html("p", {}, html("button", { class: "button primary" }, "Try again"));
      return named.length > 0 && form({ class: "stack" }, (filled) => start(filled, more), fields(values, named, "Other settings"), retry);
    };
    const note = html("p", {}, "Sending…");
    put(body, html("progress", { "aria-label": "Loading" }), note);
    try {
      const added = await send(file, { ...values, replace: false, ...more }, (message) => put(note, message || "Reading…"));
      const clash = added.problems.find((each) => CLASH.test(each.reason));
      if (clash) return put(body, otherVocabulary(file, clash.reason, body));
      const steps = html("div", { class: "stack" });
      put(body, outcome(added), again(added.problems.slice(0, PROBLEMS_SHOWN).map((each) => each.reason)), steps);
      if (added.counts.created || added.counts.deleted) watch(added, steps, isWanted).catch((error) => put(steps, problem(error)));
    } catch (error) {
      if (!(error instanceof Refusal)) reportError(error);
      else error.message = inDeskWords(error.message);
      if (error.field !== "replace") put(body, problem(error), again([error.message]));
      else put(body, html("p", { class: "notes" }, error.message), newVersion(file, () => start(values, { ...more, replace: true }), (name) => start(values, { name })));
    }
  }

  start(firstValues);
  return element;
}

// Replacing the rules could reject stored claims, and so is left to the command line.
function otherVocabulary(file, reason, body) {
  async function add() {
    const outcome = await post("set_vocabulary", { vocabulary: parse(await file.text()), mode: "add" });
    if (outcome.status === "refused") throw new Refusal(400, { message: outcome.reason });
    body.parentElement.focus();
    put(body, html("p", { class: "ready" }, "Its rules are added to those in force."));
  }
  return [
    html("p", { class: "notes" }, "It is not loaded. In place of the present rules, ", theirs(reason.replace(CLASH, "."))),
    form({}, add, html("button", { class: "button primary" }, "Add it to the present rules")),
  ];
}

const newVersion = (file, replace, rename) => [
  html("p", { class: "actions" }, button("It is a new version", replace, "primary"), html("span", { class: "muted" }, "The earlier one is kept, as the past.")),
  form({ class: "actions" }, ({ name }) => rename(name), html("button", { class: "button" }, "It is another file"), text("name", { value: file.name, required: "", "aria-label": "Another name for it" })),
];

async function send(file, values, onProgress) {
  const args = { name: file.name, ...values };
  for (const name of LISTS) args[name] = args[name]?.split(",").map((each) => each.trim());
  // The browser would report a folder, or a file that has changed, as a server that did not answer.
  await file.slice(0, 1).arrayBuffer().catch(() => {
    throw new Refusal(0, { message: "It cannot be read. If it is a folder, drop the files in it. If you have changed it, drop it again." });
  });
  const headers = { Accept: "application/x-ndjson", "Content-Type": "application/octet-stream" };
  const response = await request("add_file", args, { method: "POST", headers, body: file });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = ""; ; ) {
    const { value } = await reader.read().catch(() => ({}));
    if (value === undefined) throw new Refusal(0, { message: "The server stopped answering. Drop the file again: nothing is stored twice." });
    const lines = (rest + value).split("\n");
    rest = lines.pop();
    for (const said of lines.map(parse)) {
      if (said.error) throw new Refusal(said.error === "InvalidInput" ? 400 : 500, said);
      if (!("progress" in said)) return said;
      onProgress(said.progress);
    }
  }
}

function outcome({ holds, counts: { created = 0, present = 0, refused = 0, deleted = 0 }, problems, notes, tables, document_ids: ids }) {
  const noun = holds === "text" ? "document" : tables.length ? "claim" : "record";
  const told = [
    created ? `${counted(created, noun)} added.` : "Nothing was added.",
    present > 0 && `${counted(present, noun)} ${present === 1 ? "was" : "were"} there already.`,
    deleted > 0 && `${counted(deleted, noun)} that it no longer holds ${deleted === 1 ? "is" : "are"} outdated.`,
    refused > 0 && `${counted(refused, "problem")}:`,
  ];
  const change = ({ change, subject_id: id, predicate, before, after }) =>
    html("li", {}, `${change}: `, theirs(id), " ", theirs(predicate, "predicate"), " ", before != null && html("del", {}, theirs(before)), " ", after != null && html("ins", {}, theirs(after)));
  const changes = ({ changed, dropped, examples }) =>
    changed + dropped > 0 && [html("p", {}, `Against the earlier file, ${number(changed)} changed and ${number(dropped)} dropped.`), html("ul", {}, examples.map(change))];
  const row = ({ file, line, field, reason }) =>
    html("li", {}, html("b", {}, dotted(file.includes("#") && theirs(file), line ? `Line ${line}` : "The file", field && theirs(field))), html("span", {}, theirs(inDeskWords(reason))));
  const unlisted = refused - Math.min(problems.length, PROBLEMS_SHOWN);
  return [
    html("p", {}, told.filter(Boolean).join(" ")),
    problems.length > 0 && html("ul", { class: "problems", tabindex: 0, "aria-label": "Problems" }, problems.slice(0, PROBLEMS_SHOWN).map(row), unlisted > 0 && html("li", {}, `And ${number(unlisted)} more.`)),
    refused > 0 && created + present > 0 && html("p", { class: "muted" }, "The rest was kept. Mend the file and drop it again: nothing is stored twice."),
    tables.map(changes),
    notes.slice(0, PROBLEMS_SHOWN).map((note) => html("p", { class: "muted" }, theirs(inDeskWords(note)))),
    ids.length > 0 && html("p", {}, link("document", { id: ids[0] }, ids.length > 1 ? "Open the first document" : "Open it")),
  ];
}

// A row can be well formed and still break the vocabulary, which only the workers find out.
async function rejected(documentIds) {
  const read = async (document) => parse(await (await request("claims_page", { document, state: "rejected", limit: PROBLEMS_SHOWN })).text());
  const pages = await Promise.all(documentIds.map(read));
  const claims = pages.flatMap((each) => each.items);
  const row = (claim) => html("li", {}, html("b", {}, statementIn({}, claim)), html("span", {}, theirs(claim.reason)));
  const count = `${pages.some((each) => each.next) ? "Over " : ""}${counted(claims.length, "claim")}`;
  return claims.length > 0 && [
    html("p", { class: "notes" }, `${count} in it ${claims.length > 1 ? "are" : "is"} rejected, and will not count:`),
    html("ul", { class: "problems", tabindex: 0, "aria-label": "Rejected claims" }, claims.slice(0, PROBLEMS_SHOWN).map(row)),
  ];
}

async function watch({ holds, began_at: since, document_ids: ids }, place, isWanted) {
  let [last, changedAt, pause] = [null, performance.now(), LOOK_MS / 4];
  while (isWanted()) {
    // Not `get`, whose reads end with the view.
    const reply = await (await request("pending", { since })).text();
    const left = parse(reply);
    // A count that is at its bound may be falling unseen.
    const mayHaveMoved = reply !== last || Math.max(left.to_cut, left.to_index, left.to_embed, left.to_judge) >= left.counted_to;
    if (mayHaveMoved) [changedAt, pause] = [performance.now(), Math.min(pause, LOOK_MS)];
    last = reply;
    const words = left.to_cut + left.to_index;
    const toExtract = left.has_model ? left.to_extract : 0;
    const step = (label, count, isWaiting, noun) =>
      html("li", { class: count || isWaiting ? "due" : "done" }, label, html("span", { class: "muted" }, count ? ` ${upTo(count, left.counted_to)} ${noun}${count > 1 ? "s" : ""} to go` : isWaiting ? " waiting" : " done"));
    const isDone = !(words + left.to_embed + left.to_judge + toExtract);
    const isExtracted = holds === "text" && left.has_model;
    const rejections = isDone && holds === "records" && (await rejected(ids));
    put(
      place,
      html(
        "ol",
        { class: "steps" },
        step("Index its words", left.to_cut || left.to_index, false, left.to_cut ? "document" : "passage"),
        step("Index its meaning", left.to_embed, words, "item"),
        isExtracted && step("Have the model read it", toExtract, left.to_cut, "passage"),
        (isExtracted || holds === "records") && step("Work out the facts", left.to_judge, isExtracted && toExtract + left.to_cut, "item"),
      ),
      rejections,
      holds === "text" && !left.has_model && html("p", { class: "notes" }, "No language model is set on this server, so no facts will be extracted from this text. It can be searched and quoted. Once a model is set, it will be read."),
      left.failed > 0 && html("p", { class: "problem" }, `The workers failed on ${counted(left.failed, "item")}. Ask whoever runs this ledger to look at its status.`),
      !isDone && performance.now() - changedAt > STALLED_MS && html("p", { class: "notes" }, "Nothing has moved for a while. The workers may be busy or stopped. The file is safely stored."),
      !(words || left.failed || (holds === "records" && left.to_judge)) && html("p", { class: "ready" }, "It can be searched now."),
    );
    if (isDone) return;
    await new Promise((resume) => setTimeout(resume, pause));
    pause = Math.min(pause * 1.3, LONGEST_LOOK_MS);
  }
}
