// Starts the page.

function refresh() {
  const matches = matchingValues();
  keepingFocus(() => {
    drawFilter(matches);
    drawGraph(matches);
    drawLists(matches);
  });
  markInGraph(selected?.value);
}

// Drawing may remove the element that has the focus. Its part of the page then keeps it.
function keepingFocus(draw) {
  const focused = document.activeElement;
  const part = focused.closest("#graph, #communities, #list, #evidence, #overlaps");
  draw();
  if (!focused.isConnected) part?.querySelector('.stop[tabindex="0"]')?.focus({ preventScroll: true });
}

function drawReading() {
  const terms = {
    Tenant: report.tenant_id,
    Scopes: report.scopes.join(", "),
    "Valid at": moment(report.valid_at),
    "Known at": moment(report.known_at),
    "Least weight": report.min_weight > 0 && String(report.min_weight),
    Rules: `version ${report.rules_version}`,
    Claims: number(report.claims),
  };
  put(
    byId("reading"),
    Object.entries(terms).map(
      ([term, text]) => text && html("div", {}, html("dt", { class: "eyebrow" }, term), html("dd", {}, theirs(text))),
    ),
  );
}

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") clearFilter();
  if (event.key === "/" && !event.target.matches("input")) {
    event.preventDefault();
    byId("search").select();
  }
});

let drawnWidth = innerWidth;
let resizing;
addEventListener("resize", () => {
  clearTimeout(resizing);
  // A phone's height changes as it scrolls, which is no reason to lose one's place in the graph.
  resizing = setTimeout(() => {
    if (drawnWidth === innerWidth) return placeScene();
    drawnWidth = innerWidth;
    drawGraph(matchingValues());
    markInGraph(selected?.value);
  }, 150);
});

drawReading();
setUpFilter();
setUpGraph();
setUpLists();
for (const id of ["evidence", "text", "overlaps"]) rove(byId(id));
refresh();
if (report.document_id) read(revisions.get(report.document_id)[0]);
else if (values.length) select(firstClaim(values.find((value) => value.status === "current") ?? values[0]));
else put(byId("evidence"), html("p", { class: "empty" }, "There are no claims to show."));
