// The tabs under the graph. Each picks its items from the values that match the filter.

const TABS = [
  { name: "Facts", pick: (matches) => matches, draw: (items) => paged(items, factRow) },
  {
    name: "Timeline",
    pick: (matches) => matches,
    draw: timeline,
    count: (items) => items.flatMap((each) => each.versions).length,
  },
  { name: "Conflicts", pick: conflictsAmong, draw: (items) => paged(items, conflictRows) },
  { name: "Documents", pick: documentsAmong, draw: (items) => paged(items, documentRow) },
];
const WINNERS = ["current", "upheld"];
const LOSERS = ["conflict", "denied", "overruled"];
const claimOfRow = new WeakMap();
let openTab = TABS[0];

function claimRow(claim, attributes, ...cells) {
  const row = html("button", { onclick: () => select(claim), ...attributes }, cells);
  claimOfRow.set(row, claim);
  return row;
}

function meter(score) {
  const bar = html("i", {});
  bar.style.width = `${100 * (score ?? 0)}%`;
  return html("span", { class: "meter" }, score != null && [html("span", {}, bar), share(score)]);
}

function factRow(value) {
  return claimRow(
    firstClaim(value),
    { class: "row stop fact", title: sentence(value) },
    theirs(value.subject.name),
    theirs(value.predicate, "predicate"),
    theirs(objectText(value)),
    standing(value),
    meter(value.score),
  );
}

// A conflict is shown whole, even if only one side of it matches.
function conflictsAmong(matches) {
  return [...new Set(matches.map((value) => facts.get(value.fact)))]
    .map((members) => members.filter((value) => [...WINNERS, ...LOSERS].includes(value.status)))
    .filter((members) => members.some((value) => LOSERS.includes(value.status)));
}

function conflictRows(members) {
  return [
    html("h3", {}, topic(members[0])),
    members.map((value) => {
      const live = value.claims.filter((claim) => claim.status === "live");
      return claimRow(
        live[0] ?? value.claims[0],
        { class: "row stop fact" },
        theirs(objectText(value)),
        theirs(sourcesOf(live).join(", "), "muted"),
        theirs(quoteOf(value.claims[0], 200), "quoted"),
        badge(value.status),
        meter(value.score),
      );
    }),
  ];
}

function documentsAmong(matches) {
  const cited = new Set(matches.flatMap((value) => value.claims.map((claim) => claim.text)));
  return texts.filter((text) => cited.has(text) || !text.claims.length);
}

function documentRow(text) {
  return html(
    "button",
    { class: "row stop fact", onclick: () => read(text) },
    theirs(titleOf(text)),
    theirs(text.source_id, "muted"),
    html("span", { class: "muted" }, day(text.published_at), !text.is_current && " (replaced)"),
    html("span", { class: "muted" }, counted(new Set(text.claims.map((claim) => claim.claim_id)).size, "claim")),
  );
}

function drawLists(matches) {
  for (const tab of TABS) {
    tab.items = tab.pick(matches);
    put(
      tab.button,
      tab.name,
      " ",
      html("span", { class: "muted" }, number(tab.count?.(tab.items) ?? tab.items.length)),
    );
  }
  showTab(openTab);
}

function showTab(tab) {
  openTab = tab;
  for (const each of TABS) setFlag(each.button, "aria-selected", each === tab);
  resetStops(byId("tabs"), tab.button);
  const list = put(
    byId("list"),
    tab.items.length ? tab.draw(tab.items) : html("p", { class: "empty" }, "Nothing to show here."),
  );
  list.setAttribute("aria-label", tab.name);
  list.scrollTop = 0;
  resetStops(list);
  markInList(selected?.value);
}

function markInList(value) {
  for (const row of byId("list").querySelectorAll(".row"))
    setFlag(row, "aria-current", !!value && claimOfRow.get(row)?.value === value);
}

function setUpLists() {
  for (const tab of TABS) tab.button = html("button", { class: "stop", role: "tab", onclick: () => showTab(tab) });
  put(
    byId("tabs"),
    TABS.map((tab) => tab.button),
  );
  rove(byId("tabs"), { pressOnMove: true });
  rove(byId("list"), { pressOnMove: true });
}
