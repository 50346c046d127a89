// The one filter that the graph and all the lists share.

const SEARCHED_QUOTE_LENGTH = 1000;
const MENUS = ["status", "predicate", "source"];
const CHIPS = ["community", "entity"];
const filter = { entity: null, community: null };

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const searchedWords = () => folded(byId("search").value).split(/\s+/).filter(Boolean);

function haystack(value) {
  value.haystack ??= folded(
    [
      sentence(value),
      value.subject_id,
      value.object_id,
      ...value.claims.flatMap((claim) => [
        claim.claim_id,
        claim.text.document_id,
        claim.text.title,
        quoteOf(claim, SEARCHED_QUOTE_LENGTH),
      ]),
    ].join("\n"),
  );
  return value.haystack;
}

function matchingValues() {
  const words = searchedWords();
  const [status, predicate, source] = MENUS.map((id) => byId(id).value);
  const { entity, community } = filter;
  const matches = values.filter(
    (value) =>
      (!status || value.status === status || (status === "contested" && value.is_contested)) &&
      (!predicate || value.predicate === predicate) &&
      (!source || value.claims.some((claim) => claim.text.source_id === source)) &&
      (!entity || value.subject === entity || value.object === entity) &&
      (!community || value.subject.communities.includes(community)) &&
      words.every((word) => haystack(value).includes(word)),
  );
  // A match in the statement itself comes before one that is only in a quote.
  const isNamed = (value) => words.every((word) => (value.folded ??= folded(sentence(value))).includes(word));
  const byPlace = grouped(matches, isNamed);
  return [true, false].flatMap((key) => byPlace.get(key) ?? []);
}

function narrow(change) {
  Object.assign(filter, change);
  refresh();
}

function clearFilter() {
  for (const id of ["search", ...MENUS]) byId(id).value = "";
  narrow({ entity: null, community: null });
}

// An entity's own facts, whatever was asked before.
function showEntity(entity) {
  for (const id of ["search", ...MENUS]) byId(id).value = "";
  narrow({ entity, community: null });
}

function drawFilter(matches) {
  const isSet = CHIPS.some((kind) => filter[kind]) || ["search", ...MENUS].some((id) => byId(id).value);
  const chip = (action, ...label) =>
    html(
      "button",
      {
        class: "chip",
        onclick: () => {
          action();
          byId("search").focus();
        },
      },
      label,
    );
  put(
    byId("chips"),
    CHIPS.map((kind) => filter[kind] && chip(() => narrow({ [kind]: null }), `× ${kind}: `, theirs(filter[kind].name))),
    isSet && chip(clearFilter, "Clear (Esc)"),
  );
  put(byId("matches"), (isSet ? `${number(matches.length)} of ` : "") + counted(values.length, "statement"));
}

function setUpFilter() {
  const choices = {
    status: values.flatMap((value) => (value.is_contested ? [value.status, "contested"] : value.status)),
    predicate: values.map((value) => value.predicate),
    source: texts.map((text) => text.source_id),
  };
  for (const id of MENUS) {
    for (const choice of [...new Set(choices[id])].sort(new Intl.Collator("en").compare))
      byId(id).append(html("option", { value: choice }, choice));
    byId(id).addEventListener("change", refresh);
  }
  let typing;
  byId("search").addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(refresh, 120);
  });
}
