// Draws the view that the address names: #topics, #search=WORDS, #teach or #edits.

import { drawEdits } from "./edits.js";
import { byId } from "./elements.js";
import { done, reporting, warn } from "./parts.js";
import { call, takeToken } from "./server.js";
import { drawTeach } from "./teach.js";
import { chosenPath, drawTopics } from "./topics.js";

const SECTIONS = { topics: "found", search: "found", teach: "teach", edits: "edits" };
let drawing = Promise.resolve();

function address() {
  const [[name, query] = []] = new URLSearchParams(location.hash.slice(1));
  return { view: Object.hasOwn(SECTIONS, name) ? name : "topics", query };
}

async function draw() {
  const { view, query } = address();
  document.body.dataset.state = "updating";
  try {
    const overview = await call("overview", { path: chosenPath() });
    drawFrame(overview, view);
    if (view === "edits") drawEdits(overview);
    else if (view === "teach") await drawTeach();
    else await drawTopics(overview, view === "search" ? await call("search", { text: query }) : null);
  } finally {
    document.body.dataset.state = "found";
  }
}

function drawFrame({ problems, edits, undo }, view) {
  const unmatched = edits.filter((edit) => edit.note).length;
  warn(byId("problem"), problems.map((problem) => `The last good version stays in use. ${problem}`).join(" "));
  byId("edit-count").textContent = edits.length ? `(${edits.length}${unmatched ? `, ${unmatched} to check` : ""})` : "";
  Object.assign(byId("undo"), { disabled: !undo, title: undo });
  for (const section of Object.values(SECTIONS)) byId(section).hidden = section !== SECTIONS[view];
  for (const link of byId("views").children) link.ariaCurrent = link.hash === `#${view}` ? "page" : null;
}

/** Drawings take turns, so that the latest state is the one that stays. */
function redraw() {
  drawing = drawing.then(reporting(draw));
}

function navigate() {
  takeToken();
  const { view, query } = address();
  byId("query").value = view === "search" ? query : "";
  redraw();
}

const undo = reporting(async () => done(`Undone: ${await call("undo")}`));

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  const words = byId("query").value.trim();
  history.pushState(null, "", words ? `#${new URLSearchParams({ search: words })}` : "#topics");
  navigate();
});
byId("undo").addEventListener("click", undo);
document.addEventListener("keydown", (event) => {
  const wanted = (event.ctrlKey || event.metaKey) && !event.shiftKey && event.key.toLowerCase() === "z";
  if (wanted && !event.repeat && !event.target.closest("input, dialog") && !byId("undo").disabled) undo();
});
document.addEventListener("changed", redraw);
// The file may have been edited by hand while the page was out of sight.
document.addEventListener("visibilitychange", () => document.hidden || redraw());
addEventListener("hashchange", navigate);
navigate();
