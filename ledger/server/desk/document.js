// A document, with the cited characters marked.

import { html, put, theirs } from "../../report/dom.js";
import { badge, day, number } from "../../report/words.js";
import { get } from "./api.js";
import { button, dotted, later, link, linkButton, listOf, namesOf, page, pageHead, placeOfClaim, section, sourceLink, statementIn, webLink } from "./parts.js";
import { may, setTitle } from "./shell.js";

// A document may have ten million characters, so they are laid out a stretch at a time.
const STRETCH = 20_000;
const CLAIMS = 30;

export async function show(main, params) {
  const id = params.get("id");
  let found;
  try {
    found = await get("document", { document_id: id, revision: params.get("revision") });
  } catch (error) {
    if (error.kind !== "NotFound") throw error;
    put(main, page(await missing(id, error)));
    return;
  }
  const current = params.get("revision") ? await get("document", { document_id: id, text: false }) : found;
  const title = found.title || id;
  setTitle(title);
  const about = dotted(sourceLink(found.source_id), `published ${day(found.published_at)}`, title !== id && theirs(id), html("span", { class: "whole" }, "scopes ", theirs(found.policy_scope.join(", "))));
  put(
    main,
    page(
      pageHead(
        [html("p", { class: "eyebrow" }, "Document"), html("h1", {}, theirs(title)), html("p", { class: "muted" }, about), found.uri && html("p", { class: "muted" }, webLink(found.uri))],
        html("p", { class: "actions" }, linkButton("entity", { document: id }, "Explore its facts"), may("writer") && linkButton("retract", { document: id }, "Retract…")),
      ),
      current.revision !== found.revision &&
        html("p", { class: "notes" }, current.is_deleted ? "This document has since been deleted." : ["This is an earlier version. ", link("document", { id }, "Read the current one.")]),
      html("div", { class: "reading" }, text(found.text, params), section("Claims that cite it", later(() => claims(id)))),
    ),
  );
  main.querySelector("mark")?.scrollIntoView({ block: "center" });
}

async function missing(id, error) {
  const { standing } = await get("preview_retraction", { document: id, limit: 1, judge_to: 1 });
  if (!standing) return [html("h1", {}, theirs(id)), html("p", { class: "notes" }, error.message.replace(/ `ledger reinstate`.*/, ""))];
  return [html("h1", {}, theirs(id)), html("p", { class: "notes" }, "This document is retracted. ", link("retract", { document: id }, "See why."))];
}

// The ledger counts code points, and JavaScript counts some of those as two.
function indexOf(whole, points) {
  let index = 0;
  for (let left = points; left > 0 && index < whole.length; left--) index += whole.codePointAt(index) > 0xffff ? 2 : 1;
  return index;
}

function text(whole, params) {
  if (!whole) return html("p", { class: "panel empty" }, "This document has been deleted from its file.");
  const [start, end] = ["start", "end"].map((name) => indexOf(whole, Number(params.get(name))));
  const cut = (index) => {
    const within = Math.min(Math.max(index, 0), whole.length);
    return within - (whole.codePointAt(within - 1) > 0xffff ? 1 : 0);
  };
  let [from, to] = [cut(start - STRETCH / 4), cut(Math.max(start, end) + STRETCH)];
  const piece = (first, last) => html("span", {}, whole.slice(first, last));
  const marked = end > start && html("mark", { class: "depth2" }, whole.slice(start, end));
  const body = html("div", { class: "text", dir: "auto" }, piece(from, start), marked, piece(Math.max(start, end), to));
  const earlier = button("", () => {
    body.prepend(piece(cut(from - STRETCH), from));
    from = cut(from - STRETCH);
    label();
  });
  const further = button("", () => {
    body.append(piece(to, cut(to + STRETCH)));
    to = cut(to + STRETCH);
    label();
  });
  function label() {
    put(earlier, `Show earlier text (${number(from)} characters)`).hidden = from === 0;
    put(further, `Show more text (${number(whole.length - to)} characters)`).hidden = to === whole.length;
  }
  label();
  return html("article", { class: "panel" }, earlier, body, further);
}

function claims(id) {
  async function read(after) {
    const found = await get("claims_page", { document: id, after, limit: CLAIMS });
    return { ...found, names: await namesOf(found.items) };
  }
  const row = (claim, { names }) => [
    html("p", { class: "heading" }, link("entity", { id: claim.subject_id, claim: claim.claim_id }, statementIn(names, claim)), claim.state !== "accepted" && badge(claim.state)),
    html(
      "p",
      { class: "muted" },
      dotted(
        link("document", placeOfClaim(claim), "Show the quote"),
        may("writer") && link("retract", { claim: claim.claim_id }, claim.state === "retracted" ? "See why" : "Retract…"),
      ),
    ),
  ];
  return listOf(read, row, "No claim cites this document.");
}
