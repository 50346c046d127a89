// The report's data, with its references resolved. Scores and statuses are the database's; none is worked out here.

const report = JSON.parse(byId("data").textContent);
const { values, texts, communities } = report;
const entities = new Map(report.entities.map((entity) => [entity.entity_id, entity]));

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

for (const entity of entities.values()) Object.assign(entity, { degree: 0, communities: [] });
for (const text of texts) text.claims = [];
for (const value of values) {
  value.subject = entities.get(value.subject_id);
  value.object = entities.get(value.object_id);
  value.subject.degree++;
  if (value.object) value.object.degree++;
  for (const claim of value.claims) {
    claim.value = value;
    claim.text = texts[claim.text];
    claim.text.claims.push(claim);
  }
}

// The report's own entity first, then the best connected. The sort is stable, so a winner stays ahead of its rivals.
const isOwn = (value) => value.subject_id === report.entity_id;
values.sort((a, b) => isOwn(b) - isOwn(a) || b.subject.degree - a.subject.degree);
const facts = grouped(values, (value) => value.fact);
const revisions = grouped(texts, (text) => text.document_id);

for (const community of communities) {
  community.parent = communities[community.parent] ?? null;
  community.members = community.members.map((id) => entities.get(id)).sort((a, b) => b.degree - a.degree);
  community.name = community.members
    .slice(0, 2)
    .map((entity) => entity.name)
    .join(", ");
  for (const entity of community.members) entity.communities.push(community);
}

const quotedClaims = (text) => text.claims.filter((claim) => !claim.is_left_out);

// The stretches of a text that the file holds, each with the claims that start in it.
function piecesOf(text) {
  if (text.stretches) return text.stretches;
  text.stretches = text.pieces.map(([start, string]) => {
    // Spans count code points, and JavaScript's strings count UTF-16 units.
    const points = /[\ud800-\udbff]/.test(string) ? Array.from(string) : null;
    const slice = (from, to) =>
      points?.slice(from - start, to - start).join("") ?? string.slice(from - start, to - start);
    return { start, end: start + (points ?? string).length, slice, claims: [] };
  });
  let n = 0;
  for (const claim of quotedClaims(text).sort((a, b) => a.start - b.start)) {
    while (text.stretches[n].end <= claim.start) n++;
    claim.piece = text.stretches[n];
    claim.piece.claims.push(claim);
  }
  return text.stretches;
}

function quoteOf(claim, longest) {
  if (claim.is_left_out) return "";
  piecesOf(claim.text);
  const { piece } = claim;
  const end = Math.min(claim.end, piece.end, claim.start + longest);
  return piece.slice(claim.start, end) + (end < claim.end ? "…" : "");
}

// In a document's report, its own words come before those of other sources.
const firstClaim = (value) =>
  value.claims.find((claim) => claim.text.document_id === report.document_id) ?? value.claims[0];
const sourcesOf = (claims) => [...new Set(claims.map((claim) => claim.text.source_id))];
