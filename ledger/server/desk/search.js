// One box, for searching and for asking.

import { html, put, rove, resetStops, theirs } from "../../report/dom.js";
import { badge, counted, day, period, share } from "../../report/words.js";
import { get } from "./api.js";
import { home } from "./home.js";
import { bindKeys } from "./keys.js";
import { CLOCKS, dotted, field, form, later, link, linkButton, page, placeOf, section, sourceLink, statementIn, tag, weightOf } from "./parts.js";
import { address, go, setTitle } from "./shell.js";

const FIRST = 10;
const MOST = 50;
// Few, so that on a phone the facts are in sight.
const FIRST_ENTITIES = 4;
const PASSAGE_LENGTH = 360;
const FILTERS = {
  valid_at: [CLOCKS.valid_at[0], { type: "date" }, CLOCKS.valid_at[1]],
  known_at: [`${CLOCKS.known_at[0]} (UTC)`, { type: "datetime-local" }, CLOCKS.known_at[1]],
  since: ["Published since", { type: "date" }],
  sources: ["Source", { list: "known-sources" }],
  predicate: ["Predicate", { placeholder: "such as LED_BY" }, "The kind of fact"],
  min_weight: ["Least weight", { type: "number", min: 0, max: 1, step: "any", placeholder: "0 to 1" }],
};
const WORDED = {
  evidence: "No language model worded this. It is the evidence that fits best.",
  answered: "A language model worded this, and may have misread the quotes. Check it against them.",
};

export async function show(main, params) {
  const given = Object.fromEntries([...params].filter(([, value]) => value.trim()));
  if (!given.q) {
    put(main, page(html("h1", {}, "Search or ask"), box(given), home()));
    return;
  }
  setTitle(given.q);
  const { valid_at, known_at, since, min_weight, predicate } = given;
  const clocks = { valid_at, known_at };
  const within = { ...clocks, since, min_weight, sources: params.getAll("sources") };
  const limit = given.more ? MOST : FIRST;
  const originOf = origins(clocks);
  const ask = async () => answer(await get("ask", { question: given.q, ...within }), clocks, originOf);
  const search = async () => results(await get("search", { query: given.q, limit, predicate, ...within }), given, clocks, originOf);
  put(
    main,
    page(
      html("h1", { class: "unseen" }, "Results for ", theirs(given.q)),
      box(given),
      given.ask && section("Answer", later(ask, html("p", { class: "panel muted" }, "Looking for the answer…"))),
      later(search, html("p", { class: "muted" }, "Searching…")),
    ),
  );
  const first = () => main.querySelector(".stop")?.focus();
  bindKeys({ j: ["Go to the first result", first], "↑ ↓": ["Move among the results"], Enter: ["Open a result"] });
}

function box(given) {
  const filter = ([name, [label, attributes, hint]]) => {
    const input = html("input", { name, autocomplete: "off", ...attributes, value: given[name] });
    // An address may hold a time that the browser's picker cannot show, such as a bare year.
    if (given[name] && !input.value) Object.assign(input, { type: "text", value: given[name] });
    return field(label, input, hint);
  };
  const used = Object.keys(FILTERS).filter((name) => given[name]);
  const submit = (filled) => go("search", { ...filled, ask: filled.ask ?? (/[?？؟]\s*$/.test(filled.q) ? "yes" : null) });
  const sources = html("datalist", { id: "known-sources" });
  const listSources = async () => {
    const { items } = await get("sources", { count_to: 0 });
    put(sources, items.map((each) => html("option", { value: each.source_id })));
  };
  const filters = html(
    "details",
    { open: used.length ? "" : null },
    html("summary", {}, "Dates and filters", used.length > 0 && ` (${used.length} set)`),
    html("div", { class: "fields" }, Object.entries(FILTERS).map(filter), sources),
    used.length > 0 && html("p", {}, link("search", { q: given.q, ask: given.ask }, "Clear them")),
  );
  filters.addEventListener("focusin", listSources, { once: true });
  return form(
    { role: "search", class: "box" },
    submit,
    html(
      "div",
      { class: "query" },
      html("input", {
        id: "query",
        name: "q",
        type: "search",
        value: given.q,
        "data-first": given.q ? null : "",
        autocomplete: "off",
        "aria-label": "Search or ask",
        placeholder: "A name, some words or a question",
      }),
      html("button", { class: "button primary" }, "Search"),
      html("button", { class: "button", name: "ask", value: "yes" }, "Ask"),
    ),
    filters,
  );
}

function answer({ status, sentences, citations, evidence, is_contested: isContested }, clocks, originOf) {
  if (status === "no evidence") return html("p", { class: "panel" }, "Nothing that you may see answers that. Try other words.");
  const keyOf = (citation) => JSON.stringify([citation.claim_id, placeOf(citation)]);
  const numbers = new Map(citations.map((each, at) => [keyOf(each), at + 1]));
  const mark = (citation) => [" ", link("document", placeOf(citation), `[${numbers.get(keyOf(citation))}]`)];
  const said = (sentence) =>
    html(
      "p",
      { class: "said" },
      theirs(clipped(sentence.text, 4 * PASSAGE_LENGTH)),
      sentence.is_supported ? sentence.citations.map(mark) : [" ", tag("rejected", "nothing cited")],
    );
  const cited = (citation) => {
    const exhibit = evidence.find((each) => each.citations.some((other) => keyOf(other) === keyOf(citation)));
    const fact = citation.claim_id && link("entity", { document: citation.document_id, claim: citation.claim_id, ...clocks }, "Open the fact");
    const about = dotted(link("document", placeOf(citation), theirs(citation.document_id)), later(() => originOf(citation), "…", "span"), fact);
    const notes = exhibit?.notes.map((note) => html("p", { class: "muted" }, theirs(note)));
    return html("li", {}, html("p", {}, theirs(clipped(citation.quote), "quoted")), html("p", { class: "muted" }, about), notes);
  };
  return html(
    "div",
    { class: "panel answer" },
    sentences.map(said),
    isContested && html("p", { class: "notes" }, "The sources disagree about this. Open the fact to see each side."),
    html("ol", {}, citations.map(cited)),
    html("p", { class: "muted" }, WORDED[status]),
  );
}

function results({ facts, entities, passages, note }, given, clocks, originOf) {
  const noted = note && html("p", { class: "notes" }, note);
  if (!(facts.length || entities.length || passages.length))
    return [noted, html("p", { class: "panel empty", role: "status" }, "Nothing was found. Try other words, or fewer filters.")];
  const list = (items, row) => {
    const element = html("ul", { class: "panel flush list" }, items.map((each) => html("li", {}, row(each))));
    rove(element);
    resetStops(element);
    return element;
  };
  const chip = ({ entity_id: id, name, type }) =>
    html("a", { class: "chip", href: address("entity", { id, ...clocks }) }, theirs(name), type && [" ", theirs(type, "muted")]);
  const chips = (given.more ? entities : entities.slice(0, FIRST_ENTITIES)).map(chip);
  const hasMore = !given.more && (chips.length < entities.length || Math.max(facts.length, passages.length) >= FIRST);
  const found = [counted(chips.length, "entity", "entities"), counted(facts.length, "fact"), counted(passages.length, "passage")];
  return [
    noted,
    html("p", { class: "unseen", role: "status" }, found.join(", ")),
    entities.length > 0 && section("Entities", html("p", { class: "chips" }, chips)),
    html(
      "div",
      { class: "columns" },
      facts.length > 0 && section("Facts", list(facts, (each) => fact(each, clocks, originOf))),
      passages.length > 0 && section("Passages", list(passages, (each) => passage(each, given.q))),
    ),
    hasMore && html("p", {}, linkButton("search", { ...given, more: "yes" }, "Show more")),
  ];
}

// A citation names only its document. That and its source are read once each, after the results are drawn.
function origins({ known_at: knownAt }) {
  const replies = new Map();
  const once = (name, args) => {
    const key = JSON.stringify([name, args]);
    return replies.get(key) ?? replies.set(key, get(name, args)).get(key);
  };
  return async ({ document_id, revision }) => {
    // At an earlier time, a fact may rest on a document that has since been retracted.
    const document = await once("document", { document_id, revision, text: false }).catch((error) => {
      if (error.kind !== "NotFound") throw error;
    });
    if (!document) return dotted(theirs(document_id), "since withdrawn");
    const [source] = (await once("sources", { source: document.source_id, count_to: 0 })).items;
    const weight = source && weightOf(source.weight) + (knownAt ? " now" : "");
    return dotted(sourceLink(document.source_id), weight, `published ${day(document.published_at)}`);
  };
}

function fact(found, clocks, originOf) {
  const names = Object.fromEntries([[found.subject_id, found.subject_name], [found.object_id, found.object_name]]);
  const href = address("entity", { id: found.subject_id, fact: found.fact_id, ...clocks });
  const [first, ...others] = found.evidence;
  const ends = { from_precision: found.valid_from_precision, until: found.valid_to && Date.parse(found.valid_to), until_precision: found.valid_to_precision };
  const dates = (found.valid_from || found.valid_to) && period({ valid_from: found.valid_from, ...ends });
  return [
    html(
      "p",
      { class: "heading" },
      html("a", { class: "stop", href }, statementIn(names, found)),
      found.is_contested && badge("contested"),
    ),
    first && html("p", {}, html("a", { class: "plain", href: address("document", placeOf(first)) }, theirs(clipped(first.quote, 160), "quoted"))),
    html(
      "p",
      { class: "muted" },
      dotted(
        dates,
        `belief ${share(found.belief)}`,
        first && later(() => originOf(first), "…", "span"),
        others.length > 0 && `and ${counted(others.length, "more quote")}`,
      ),
    ),
  ];
}

function passage(found, query) {
  return [
    html(
      "p",
      { class: "heading" },
      html("a", { class: "stop", href: address("document", placeOf(found)) }, theirs(found.title || found.document_id)),
      found.is_overtaken && html("span", { class: "badge", title: "Later evidence has replaced what it says." }, "overtaken"),
    ),
    html("p", { class: "prose", dir: "auto" }, around(found.text, query)),
    html(
      "p",
      { class: "muted" },
      dotted(sourceLink(found.source_id), weightOf(found.weight), `published ${day(found.published_at)}`, found.page && `page ${found.page}`),
    ),
  ];
}

function clipped(text, length = PASSAGE_LENGTH) {
  const characters = Array.from(text);
  return characters.length > length ? `${characters.slice(0, length).join("").trimEnd()}…` : text;
}

// The part of a passage that holds most of the query's words, with those in bold.
function around(text, query) {
  const words = (of) => [...new Intl.Segmenter(undefined, { granularity: "word" }).segment(of)];
  const wanted = new Set(words(query).filter((each) => each.isWordLike).map((each) => each.segment.toLowerCase()));
  // Short Latin words, such as "the", are in every passage.
  const isWanted = ({ segment }) => wanted.has(segment.toLowerCase()) && !/^[A-Za-z]?[a-z]{0,2}$/.test(segment);
  const all = words(text);
  const hits = all.filter(isWanted);
  const worth = ({ index }) =>
    new Set(hits.filter((hit) => hit.index >= index && hit.index < index + PASSAGE_LENGTH - 80).map((hit) => hit.segment.toLowerCase())).size;
  const best = hits.slice(0, 200).reduce((leader, hit) => (worth(hit) > worth(leader) ? hit : leader), hits[0]);
  const start = Math.max(0, Math.min((best?.index ?? 0) - 60, text.length - PASSAGE_LENGTH));
  const shown = all.filter(({ index }) => index >= start && index < start + PASSAGE_LENGTH);
  return [start > 0 && "…", shown.map((each) => (isWanted(each) ? html("b", {}, each.segment) : each.segment)), shown.at(-1) !== all.at(-1) && "…"];
}
