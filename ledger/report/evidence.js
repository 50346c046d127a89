// The chosen value: its score, its rivals and the claims behind it.

const QUOTE_PREVIEW = 160;
let selected = null;

// `overlapping` are the claims that share the words which were pressed in the text.
function select(claim, overlapping = []) {
  selected = claim;
  keepingFocus(() => {
    drawEvidence(claim);
    drawText(claim.text);
    markInText(claim, overlapping);
  });
  markInList(claim.value);
  markInGraph(claim.value);
}

function read(text) {
  selected = null;
  put(
    byId("evidence"),
    html(
      "p",
      { class: "muted" },
      text.claims.length ? "Press a highlight to see what was claimed from it." : "No claim here cites this text.",
    ),
  );
  drawText(text);
  markInText(null, []);
  markInList(null);
  markInGraph(null);
}

function drawEvidence(claim) {
  const { value } = claim;
  const link = (entity) =>
    html("button", { class: "name", title: entity.entity_id, onclick: () => showEntity(entity) }, theirs(entity.name));
  const others = facts.get(value.fact).filter((each) => each !== value);
  const panel = put(
    byId("evidence"),
    html(
      "h2",
      {},
      link(value.subject),
      " ",
      theirs(value.predicate, "predicate"),
      " ",
      value.object ? [negation(value), link(value.object)] : theirs(objectText(value)),
    ),
    html(
      "p",
      {},
      badge(value.status),
      " ",
      value.is_contested && [badge("contested"), " "],
      STATUSES[value.status],
      " ",
      value.score != null && [`Score `, html("b", { title: value.score }, share(value.score)), decayNote(value)],
      value.belief != null && [" Belief ", html("b", { title: value.belief }, share(value.belief)), "."],
    ),
    value.reason && html("p", { class: "reason" }, theirs(asSentence(value.reason))),
    html(
      "p",
      { class: "muted" },
      [...new Set(value.versions.map(period))].slice(0, 5).join("; "),
      value.qualifiers && [" · ", theirs(value.qualifiers)],
    ),
    value.claims.map((each) => claimCard(each, each === claim)),
    value.claims_left_out && html("p", { class: "muted" }, `${counted(value.claims_left_out, "more claim")} left out.`),
    others.length > 0 &&
      html(
        "p",
        { class: "others" },
        "Other values: ",
        others.map((other) =>
          html(
            "button",
            { class: "chip stop", onclick: () => select(firstClaim(other)) },
            theirs(objectText(other)),
            " ",
            badge(other.status),
          ),
        ),
      ),
  );
  const card = panel.querySelector('[aria-current="true"]');
  resetStops(panel, card);
  panel.scrollTop = card.offsetTop + card.offsetHeight + 8 - panel.clientHeight;
}

function decayNote({ score, support, half_life_days: halfLife }) {
  return halfLife && score < support
    ? `, decayed from ${share(support)} with a half-life of ${counted(halfLife, "day")}.`
    : ".";
}

function claimCard(claim, isChosen) {
  const pageNumber = claim.text.page_starts?.findLastIndex((start) => start <= claim.start) + 1;
  const factors = [
    `confidence ${share(claim.confidence)}`,
    `weight ${share(claim.weight)}`,
    claim.decay != null && `decay ${share(claim.decay)}`,
  ];
  return html(
    "button",
    { class: "claim stop", "aria-current": isChosen, title: claim.claim_id, onclick: () => select(claim) },
    html(
      "span",
      { class: "label" },
      html("b", {}, theirs(claim.text.source_id)),
      claim.group && theirs(`group ${claim.group}`, "muted"),
      html("span", { class: "muted" }, factors.filter(Boolean).join(" × ")),
      badge(claim.status),
    ),
    claim.is_left_out
      ? html("span", { class: "muted" }, "It has no exact quote, and the passage that it cites is left out.")
      : theirs(quoteOf(claim, QUOTE_PREVIEW), "quoted"),
    claim.stance && html("span", { class: "muted" }, STANCES[claim.stance]),
    claim.reason && theirs(asSentence(claim.reason)),
    html(
      "span",
      { class: "muted" },
      theirs(claim.text.document_id),
      pageNumber > 0 && `, page ${pageNumber}`,
      `, ${claim.start}–${claim.end} · `,
      theirs(claim.extractor_version),
    ),
  );
}
