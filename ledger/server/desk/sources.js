// The sources with their weights, and one source with its documents.

import { html, put, theirs } from "../../report/dom.js";
import { counted, day, share } from "../../report/words.js";
import { Refusal, get, post } from "./api.js";
import { button, choice, countedUpTo, dotted, field, form, later, link, linkButton, listOf, page, pageHead, section, sourceLink, tag, upTo, weightOf } from "./parts.js";
import { go, may, me, notify, refresh, setAddress, setTitle } from "./shell.js";

const PAGE = 25;
const COUNT_TO = 1000;
const COUNT_ONE_TO = 20_000;
const KINDS = { source: "Sources", document: "Documents", claim: "Claims", extractor: "Extractors" };
const ABOUT_WEIGHTS = "A weight, from 0 to 1, says how far a source is trusted. It decides who wins where sources disagree.";

// The last weighing, which is too slow to repeat for each page of a large ledger.
let kept = { owner: null };
const estimateOf = (id) => kept.weighing?.sources.find((each) => each.source_id === id);

export const show = (main, params) => (params.get("id") ? showOne(main, params.get("id")) : showAll(main, params));

async function showAll(main, params) {
  const [containing, after] = [params.get("containing"), params.get("after")];
  const { items, next } = await get("sources", { containing, after, limit: PAGE, count_to: COUNT_TO });
  const rows = items.map((source) => ({ source, suggested: html("td", { class: "suggested" }) }));
  // Weighing reads every claim, so it starts unasked only where they are known to be few.
  const isSmall = !(containing || after || next) && items.every((each) => each.claims < COUNT_TO);
  const find = html("input", { name: "containing", type: "search", value: containing, "aria-label": "Find a source", placeholder: "Find a source" });
  const heads = ["Source", "Documents", "Claims", "Weight", "Suggested"];
  const table = html(
    "table",
    { class: "sources" },
    html("thead", {}, html("tr", {}, heads.map((head) => html("th", { scope: "col" }, head)))),
    html("tbody", {}, rows.map(row)),
  );
  put(
    main,
    page(
      pageHead(
        [html("h1", {}, "Sources"), html("p", { class: "muted" }, ABOUT_WEIGHTS)],
        form({ class: "field" }, (filled) => go("sources", filled), find),
      ),
      items.length > 0 && suggestions(rows, isSmall),
      items.length ? html("div", { class: "panel flush" }, table) : html("p", { class: "panel empty" }, containing ? "No source has such a name." : "There are no sources yet."),
      (after || next) && html("p", { class: "actions" }, after && linkButton("sources", { containing }, "First page"), next && linkButton("sources", { containing, after: next }, "Next page")),
      retracted(params),
    ),
  );
}

function row({ source, suggested }) {
  const count = (n, label) => html("td", { class: "count", "data-label": label }, upTo(n, COUNT_TO));
  return html(
    "tr",
    {},
    html("th", { scope: "row" }, sourceLink(source.source_id), " ", marks(source)),
    count(source.documents, "Documents"),
    count(source.claims, "Claims"),
    html("td", { "data-label": "Weight" }, weightForm(source)),
    suggested,
  );
}

const marks = ({ source_id: id, group, is_retracted: isRetracted }) => [
  isRetracted && tag("rejected", "retracted"),
  group && group !== id && html("span", { class: "muted", title: "The sources of one group count as one witness." }, " group ", theirs(group)),
];

const weightInput = ({ weight }, label) =>
  html("input", { name: "weight", type: "number", min: 0, max: 1, step: "any", required: "", value: weight, "aria-label": label });

function weightForm(source) {
  if (!may("writer")) return share(source.weight);
  const set = html("button", { class: "button" }, "Set");
  const input = weightInput(source, `Weight of ${source.source_id}`);
  source.draw = () => (input.value = source.weight);
  return form({ class: "weight" }, ({ weight }) => setWeight(source, Number(weight)), input, set);
}

async function setWeight(source, weight) {
  const before = source.weight;
  await post("set_weight", { source_id: source.source_id, weight });
  source.weight = weight;
  source.draw();
  Object.assign(estimateOf(source.source_id) ?? {}, { isSetSince: true });
  const undo = html("button", { class: "undo", onclick: () => setWeight(source, before) }, "Undo");
  notify([theirs(source.source_id), ` now has the weight ${weight}. `, before !== weight && undo]);
}

function suggestions(rows, isSmall) {
  const place = html("div", { role: "status", tabindex: -1 });
  const owner = JSON.stringify(me);
  const weigh = async (isAfresh) => {
    if (isAfresh) kept = { owner, weighing: await get("weigh") };
    const { sources, groups } = kept.weighing;
    const byId = new Map(sources.map((each) => [each.source_id, each]));
    for (const { source, suggested } of rows) put(suggested, suggestion(source, byId.get(source.source_id)));
    const shown = groups.filter((group) => rows.some(({ source }) => group.source_ids.includes(source.source_id)));
    return [
      html(
        "p",
        { class: "actions" },
        may("writer") && takingAll(sources, rows),
        !isSmall && button("Suggest again", () => start(true).focus()),
        html("span", { class: "muted" }, "A suggested weight comes from how often a source agrees with the others, and with reviewers."),
      ),
      shown.map((group) => copying(group, byId)),
    ];
  };
  const start = (isAfresh) => put(place, later(() => weigh(isAfresh), html("p", { class: "muted" }, "Working out suggested weights…")));
  if (isSmall || kept.owner === owner) return start(isSmall);
  const offer = button("Suggest weights", () => start(true).focus());
  return put(place, html("p", { class: "actions" }, offer, html("span", { class: "muted" }, "It compares all the claims, which may take some minutes.")));
}

// For the sources of every page. Like `weigh`, it leaves alone a weight that a person has set.
function takingAll(estimates, rows) {
  const open = () => estimates.filter((each) => each.basis !== "set by hand" && !each.isSetSince && !each.refusal && share(each.weight) !== share(each.old_weight));
  async function set(chosen, which) {
    const outcomes = await post("set_weights", { records: chosen.map((each) => ({ source_id: each.source_id, weight: each[which] })) });
    const done = chosen.filter((_, at) => outcomes[at].status !== "refused");
    for (const each of done) {
      each.isSetSince = which === "weight";
      const source = rows.find((row) => row.source.source_id === each.source_id)?.source;
      if (source) Object.assign(source, { weight: each[which] }).draw();
    }
    take.disabled = !open().length;
    const refusal = outcomes.find((each) => each.status === "refused");
    const undo = which === "weight" && done.length > 0 && html("button", { class: "undo", onclick: () => set(done, "old_weight") }, "Undo");
    const left = refusal && [`${counted(chosen.length - done.length, "weight")} could not be set: `, theirs(refusal.reason), ". "];
    notify([`${counted(done.length, "weight")} ${which === "weight" ? "set as suggested" : "put back"}. `, left, undo], { isBad: Boolean(refusal) });
  }
  const take = html("button", { class: "button", title: "Except where a person has set the weight" }, "Use all suggestions");
  return open().length > 1 && form({}, () => set(open(), "weight"), take);
}

function suggestion(source, estimate) {
  if (estimate?.reliability == null || !estimate.contests) return html("span", { class: "muted" }, "Never compared with another");
  // A weight that a person set is kept by `weigh`, which still says how reliable the source has been.
  const weight = estimate.basis === "set by hand" ? estimate.reliability : estimate.weight;
  const take = button("Use", () => setWeight(source, weight));
  take.ariaLabel = `Use the suggested weight for ${source.source_id}`;
  const why = `right in ${Number(estimate.right.toFixed(1))} of ${counted(estimate.contests, "comparison")}`;
  return html(
    "p",
    { class: "actions" },
    html("b", {}, share(weight)),
    may("writer") && share(weight) !== share(source.weight) && take,
    html("span", { class: "muted" }, why, estimate.basis === "held up" && "; held up so that its facts stay"),
  );
}

function copying({ group, source_ids: ids, reasons: [reason] }, byId) {
  if (ids.every((id) => byId.get(id)?.old_group === group)) return null;
  const join = async () => {
    for (const id of ids) {
      const [{ weight }] = (await get("sources", { source: id, count_to: 0 })).items;
      await post("set_weight", { source_id: id, weight, group });
    }
    for (const id of ids) byId.get(id).old_group = group;
    refresh();
    notify("They now count as one witness.");
  };
  const shared = reason && `: two of them share ${reason.shared} of ${reason.out_of} ${reason.basis === "text" ? "texts" : "mistakes"}`;
  return html("p", { class: "notes actions" }, html("span", {}, theirs(ids.join(", ")), " seem to copy one another", shared, "."), may("writer") && button("Count them as one", join));
}

function retracted(params) {
  const kind = Object.hasOwn(KINDS, params.get("retracted")) ? params.get("retracted") : "document";
  const row = ({ target, reason, actor, recorded_at: at }) => [
    html("p", { class: "heading" }, link("retract", { [kinds.value]: target }, theirs(target))),
    html("p", { class: "muted" }, dotted(theirs(reason), actor && theirs(actor), day(at))),
  ];
  const kinds = choice("retracted", KINDS, kind);
  const read = (after) => get("retractions", { kind: kinds.value, after, limit: PAGE });
  const place = html("div", {});
  const draw = () => put(place, later(() => listOf(read, row, `No ${kinds.value} is retracted.`)));
  kinds.ariaLabel = "Kind of retraction";
  kinds.addEventListener("change", () => {
    draw();
    setAddress("sources", { ...Object.fromEntries(params), retracted: kinds.value });
  });
  return html("section", { class: "part" }, html("div", { class: "actions" }, html("h2", {}, "Retracted"), kinds), draw());
}

async function showOne(main, id) {
  const [source] = (await get("sources", { source: id, count_to: COUNT_ONE_TO })).items;
  if (!source) throw new Refusal(404, { message: `There is no source ${id} that you may see.` });
  setTitle(id);
  const count = (n, noun) => countedUpTo(n, COUNT_ONE_TO, noun);
  const save = async ({ weight, group }) => {
    // Its own id takes it out of any group.
    await post("set_weight", { source_id: id, weight: Number(weight), group: group ?? (source.group && id) });
    refresh();
    notify([theirs(id), ` now has the weight ${Number(weight)}.`]);
  };
  const trust = form(
    { class: "panel fields" },
    save,
    field("Weight", weightInput(source), "From 0, for no trust, to 1"),
    field("Group", html("input", { name: "group", value: source.group === id ? null : source.group }), "A group counts as one witness"),
    html("p", { class: "beside-fields" }, html("button", { class: "button" }, "Save")),
  );
  const document = (each) => [
    html("p", { class: "heading" }, link("document", { id: each.document_id }, theirs(each.title || each.document_id))),
    html("p", { class: "muted" }, dotted(`published ${day(each.published_at)}`, each.title && theirs(each.document_id))),
  ];
  const read = (after) => get("documents", { source: id, after, limit: PAGE });
  const about = dotted(weightOf(source.weight), count(source.documents, "document"), count(source.claims, "claim"));
  put(
    main,
    page(
      pageHead(
        [html("p", { class: "eyebrow" }, "Source"), html("h1", {}, theirs(id)), html("p", { class: "muted" }, about, " ", marks(source))],
        source.is_retracted ? linkButton("retract", { source: id }, "See why it is retracted") : may("writer") && linkButton("retract", { source: id }, "Retract…"),
      ),
      may("writer") && trust,
      section("Documents", later(() => listOf(read, document, source.is_retracted ? "Its documents are retracted with it." : "It has no documents."))),
    ),
  );
}
