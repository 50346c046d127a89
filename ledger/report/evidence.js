// The chosen value: its score, its rivals and the claims behind it.

import { host, linkTo } from "./address.js";
import { select } from "./choice.js";
import { byId, html, put, resetStops, theirs } from "./dom.js";
import { keepingFocus } from "./explorer.js";
import { bestClaim, isMatch, showEntity } from "./filter.js";
import { facts, quoteOf } from "./model.js";
import {
  STANCES,
  STATUSES,
  asSentence,
  badge,
  counted,
  day,
  negation,
  number,
  objectText,
  period,
  share,
} from "./words.js";

const QUOTE_PREVIEW = 160;
const MOST_PERIODS = 5;
const CARD_START_HEIGHT = 70;

export function drawEvidence(claim, note, { showsAll = false } = {}) {
  const { value } = claim;
  const isChosen = (each) => each === claim || each.origin === claim;
  const claims = value.claims.filter((each) => showsAll || isChosen(each) || isMatch(each));
  const unmatched = value.claims.length - claims.length;
  const showAll = () => keepingFocus(() => drawEvidence(claim, note, { showsAll: true }));
  const others = facts.get(value.fact_id).filter((each) => each !== value);
  const panel = put(
    byId("evidence"),
    html(
      "h2",
      {},
      entityName(value.subject),
      " ",
      theirs(value.predicate, "predicate"),
      " ",
      value.object ? [negation(value), entityName(value.object)] : theirs(objectText(value)),
    ),
    note && html("p", { class: "notes" }, note),
    html(
      "p",
      { class: "tools" },
      html("a", { href: linkTo(claim), onclick: copyLink }, "Copy link"),
      html("button", { onclick: () => print() }, "Print"),
      host.factActions?.(claim),
    ),
    verdict(value),
    value.reason && html("p", { class: "reason" }, theirs(asSentence(value.reason))),
    periods(value),
    claims.map((each) => claimCard(each, isChosen(each))),
    unmatched > 0 &&
      html(
        "button",
        { class: "more stop", onclick: showAll },
        `Show ${counted(unmatched, "claim")} that the filter hides`,
      ),
    claimsLeftOut(value),
    others.length > 0 &&
      html(
        "p",
        { class: "others" },
        "Other values: ",
        others.map((other) =>
          html(
            "button",
            { class: "chip stop", onclick: () => select(bestClaim(other)) },
            theirs(objectText(other)),
            " ",
            badge(other.status),
          ),
        ),
      ),
  );
  const card = panel.querySelector('[aria-current="true"]');
  resetStops(panel, card);
  // The statement and its status stay in sight if the claim's start does.
  const isInSight = card.offsetTop + CARD_START_HEIGHT < panel.clientHeight;
  panel.scrollTop = isInSight
    ? 0
    : Math.min(card.offsetTop, card.offsetTop + card.offsetHeight + 8 - panel.clientHeight);
}

function entityName(entity) {
  const attributes = { class: "name", title: entity.entity_id };
  return host.entityAddress
    ? html("a", { ...attributes, href: host.entityAddress(entity) }, theirs(entity.name))
    : html("button", { ...attributes, onclick: () => showEntity(entity) }, theirs(entity.name));
}

// A page that is served without HTTPS has no clipboard. The link is then followed, and so is in the address bar.
function copyLink(event) {
  const link = event.currentTarget;
  if (!navigator.clipboard || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  navigator.clipboard.writeText(link.href).then(
    () => put(link, "Link copied"),
    () => location.assign(link.href),
  );
}

export function verdict(value) {
  return html(
    "p",
    {},
    badge(value.status),
    " ",
    value.is_contested && [badge("contested"), " "],
    STATUSES[value.status],
    " ",
    value.score != null && [`Score `, html("b", { title: value.score }, share(value.score)), decayNote(value)],
    value.belief != null && [" Belief ", html("b", { title: value.belief }, share(value.belief)), "."],
  );
}

export function periods(value) {
  const all = [...new Set(value.versions.map(period))];
  return html(
    "p",
    { class: "muted" },
    all.slice(0, MOST_PERIODS).join("; "),
    all.length > MOST_PERIODS && `; and ${number(all.length - MOST_PERIODS)} more`,
    value.qualifiers && [" · ", theirs(value.qualifiers)],
  );
}

export const claimsLeftOut = ({ claims_left_out: count }) =>
  count && html("p", { class: "muted" }, `${counted(count, "more claim")} left out.`);

function decayNote({ score, support, half_life_days: halfLife }) {
  return halfLife && score < support
    ? `, decayed from ${share(support)} with a half-life of ${counted(halfLife, "day")}.`
    : ".";
}

export function factorsOf(claim) {
  const factors = [
    `confidence ${share(claim.confidence)}`,
    `weight ${share(claim.weight)}`,
    claim.decay != null && `decay ${share(claim.decay)}`,
  ];
  return html("span", { class: "muted factors" }, factors.filter(Boolean).join(" × "));
}

// Always of the revision that the claim was made from.
export function citation(claim) {
  const { text, start, end } = claim.origin ?? claim;
  const pageNumber = text.page_starts?.findLastIndex((first) => first <= start) + 1;
  return [
    theirs(text.document_id),
    pageNumber > 0 && `, page ${pageNumber}`,
    `, ${start}–${end}`,
    !text.is_current && ` of the revision of ${day(text.published_at)}`,
    !text.is_current && !claim.is_dropped && ", and still in the current one",
    " · ",
    theirs(claim.extractor_version),
  ];
}

// The claim that ended this one. Its id tells a person nothing, though a printed page keeps it for an auditor.
const GENERATED_ID = /(?<=^(?:news|its [a-z ]+) in )clm_[0-9a-f]{32}/;

function claimCard(claim, isChosen) {
  return html(
    "button",
    { class: "claim stop", "aria-current": isChosen, title: claim.claim_id, onclick: () => select(claim) },
    html(
      "span",
      { class: "label" },
      html("b", {}, theirs(claim.text.source_id)),
      claim.group && theirs(`group ${claim.group}`, "muted"),
      factorsOf(claim),
      badge(claim.status),
    ),
    claim.is_left_out
      ? html("span", { class: "muted" }, "It has no exact quote, and the passage that it cites is left out.")
      : theirs(quoteOf(claim, QUOTE_PREVIEW), "quoted"),
    claim.stance && html("span", { class: "muted" }, STANCES[claim.stance]),
    claim.reason && theirs(asSentence(claim.reason.replace(GENERATED_ID, "another claim"))),
    html("span", { class: "muted" }, citation(claim)),
  );
}
