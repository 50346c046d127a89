// What a retraction would change, making it, and lifting it.

import { html, put, theirs } from "../../report/dom.js";
import { counted, moment, number, share } from "../../report/words.js";
import { Refusal, get, post } from "./api.js";
import { dotted, field, form, link, page, placeOfClaim, section, sourceLink, statementIn, topicIn, valueIn } from "./parts.js";
import { may, notify, refresh, setTitle } from "./shell.js";

const KINDS = ["claim", "document", "source", "extractor"];
const JUDGE_TO = 1000;
const CHANGES = {
  removed: ["Facts that would go", "would go"],
  replaced: ["Facts that would get another value", "would get another value"],
  added: ["Facts that would appear", "would appear"],
  evidence: ["Facts that would stay, on other evidence", "would stay, on other evidence"],
};

export async function show(main, params, signal) {
  const kinds = KINDS.filter((each) => params.get(each));
  if (kinds.length !== 1) throw new Refusal(400, { message: "Open a claim, a document or a source, and choose Retract there." });
  const [kind, id] = [kinds[0], params.get(kinds[0])];
  const target = { [kind]: id };
  setTitle(`Retract ${id}`);
  put(main, page(html("p", { class: "muted" }, "Working out what would change…")));
  const preview = await get("preview_retraction", params.get("all") ? target : { ...target, judge_to: JUDGE_TO });
  const { claim, names, standing } = preview;
  const decide = (name, done) => async ({ reason }) => {
    const count = await post(name, { ...target, reason });
    if (!signal.aborted) refresh();
    notify(`The ${kind} is ${done}${kind === "claim" ? "" : `, with ${counted(count, "claim")}`}.`);
  };
  const named = claim ? statementIn(names, claim) : kind === "extractor" || (standing && kind === "document") ? theirs(id) : link(kind === "source" ? "sources" : kind, { id }, theirs(id));
  put(
    main,
    page(
      html("div", {}, html("p", { class: "eyebrow" }, standing ? `Retracted ${kind}` : `Retract a ${kind}`.replace("a e", "an e")), html("h1", {}, named)),
      claim && html("div", {}, html("p", {}, theirs(claim.quote, "quoted")), html("p", { class: "muted" }, dotted(sourceLink(claim.source_id), link("document", placeOfClaim(claim), theirs(claim.source_document_id))))),
      standing ? lifting(standing, decide("reinstate", "reinstated")) : [making(preview, target, decide("retract", "retracted")), changes(preview)],
    ),
  );
}

const reasonField = (label) => field(label, html("input", { name: "reason", required: "", pattern: ".*\\S.*", autocomplete: "off" }), "It is kept with your name, for good, so put nothing secret in it.");

function making({ counts, claim, claims, claims_judged: judged, is_whole: isWhole }, target, retract) {
  const told = Object.entries(CHANGES).filter(([change]) => counts[change]).map(([change, [, words]]) => `${isWhole ? "" : "At least "}${counted(counts[change], "fact")} ${words}.`);
  return form(
    { class: "panel stack" },
    retract,
    html("p", { class: "said" }, told.join(" ") || (isWhole ? "No present fact would change." : "The first facts would not change.")),
    !isWhole &&
      html(
        "p",
        { class: "notes" },
        judged < claims ? `This covers only ${number(judged)} of its ${counted(claims, "claim")}. ` : "This leaves out some facts of entities that would no longer be merged. ",
        link("retract", { ...target, all: 1 }, "Work out every change"),
        ", which takes longer.",
      ),
    claim?.state === "retracted" && html("p", { class: "notes" }, "It counts for nothing already, since its document, source or extractor is retracted."),
    html("p", { class: "muted" }, "A retraction says that this should never have been believed. It takes effect at once, deletes nothing, and a reviewer can lift it."),
    may("writer")
      ? [reasonField("Why retract it?"), html("p", {}, html("button", { class: "button danger" }, "Retract"))]
      : html("p", { class: "muted" }, "Only a writer or a reviewer can retract it."),
  );
}

function lifting({ reason, actor, recorded_at: at }, reinstate) {
  return form(
    { class: "panel stack" },
    reinstate,
    html("p", { class: "said" }, "Retracted ", actor && ["by ", theirs(actor), " "], `on ${moment(at)}: `, theirs(reason, "quoted")),
    may("reviewer")
      ? [reasonField("Why reinstate it?"), html("p", {}, html("button", { class: "button" }, "Reinstate"))]
      : html("p", { class: "muted" }, "Only a reviewer can reinstate it."),
  );
}

function changes({ counts, changes: all, names, is_whole: isWhole }) {
  const side = (change, which) => valueIn(names, { object_id: change[`${which}_object_id`], value: change[`${which}_value`], unit: change[`${which}_unit`] });
  const values = {
    removed: (change) => html("del", {}, side(change, "old")),
    replaced: (change) => [html("del", {}, side(change, "old")), " → ", html("ins", {}, side(change, "new"))],
    added: (change) => html("ins", {}, side(change, "new")),
    evidence: (change) => side(change, "old"),
  };
  const row = (change) =>
    html(
      "li",
      {},
      html(
        "p",
        { class: "heading" },
        html("span", {}, link("entity", { id: change.subject_id, fact: change.fact_id }, topicIn(names, change)), " ", values[change.change](change)),
        html("span", { class: "muted" }, "score ", [change.old_score, change.new_score].filter((score) => score != null).map(share).join(" → ")),
      ),
    );
  return [...Map.groupBy(all, (each) => each.change)].map(([change, some]) =>
    section(
      CHANGES[change][0],
      html("ul", { class: "panel flush list" }, some.map(row), counts[change] > some.length && html("li", { class: "muted" }, `And ${isWhole ? "" : "at least "}${number(counts[change] - some.length)} more.`)),
    ),
  );
}
