// Shows the state that the URL holds.

import "./dcproxy-tree.js";
import { byId, counted, element, linked } from "./elements.js";
import { hitRenderer } from "./results.js";
import * as server from "./server.js";
import { ALL_TOPICS, addressWith, currentState, followState } from "./state.js";

const METHOD_NAMES = { default: "Default", paper: "Paper" };
const narrow = matchMedia("(max-width: 52rem)");
const go = followState(show);
let about = null;
let panels = []; // One for each method shown: {name, found, tree, box}.
let latest = null;

async function show() {
  const state = (latest = currentState());
  byId("query").value = state.q;
  document.title = state.q ? `${state.q} – dcproxy` : "dcproxy";
  showViews(state);
  const slow = setTimeout(() => state === latest && enter("loading", "Searching…"), 80);
  try {
    about ??= showAbout(await server.about(state.index));
    const sides = state.q ? await Promise.all(methodsFor(state).map((method) => ask(state, method))) : [];
    if (state !== latest) return;
    if (!state.q) enter("start", "");
    else if (!sides[0].found.hits.length) enter("empty", `No results for “${state.q}”`);
    else showFound(state, sides);
  } catch (error) {
    if (state === latest) showError(error);
  } finally {
    clearTimeout(slow);
  }
}

function enter(state, status) {
  document.body.dataset.state = state;
  byId("found").ariaBusy = String(state === "loading");
  byId("status").textContent = status;
}

function methodsFor({ view }) {
  const configured = { name: METHOD_NAMES[about.preset], preset: "" };
  const rival = about.presets.find((preset) => preset !== about.preset);
  return view === "compare" ? [configured, { name: METHOD_NAMES[rival], preset: rival }] : [configured];
}

async function ask(state, { name, preset }) {
  return { name, found: await server.search(state, preset), explained: () => server.search(state, preset, true) };
}

function showViews({ view }) {
  for (const [id, own] of [["view-topics", ""], ["view-compare", "compare"]]) {
    byId(id).href = addressWith({ view: own, ...ALL_TOPICS });
    byId(id).ariaCurrent = (view === "compare" ? view : "") === own ? "page" : null;
  }
  byId("home").href = addressWith({ q: "", view: "", ...ALL_TOPICS });
  byId("show-all").href = addressWith(ALL_TOPICS);
}

function showAbout(facts) {
  const example = (q) => element("a", { href: addressWith({ q, view: "", ...ALL_TOPICS }) }, q);
  byId("examples").replaceChildren(...facts.examples.map(example));
  byId("examples").hidden = !facts.examples.length;
  byId("credits").replaceChildren(
    `Topics come from a directory of ${facts.categories.toLocaleString("en")} categories.`,
    ...facts.attribution.flatMap((credit) => [" ", linked(credit.url, credit.text)]));
  return facts;
}

function showError(error) {
  enter("error", "");
  byId("error-message").textContent = error.message;
  byId("key").hidden = !error.needsKey;
  byId("retry").hidden = Boolean(error.needsKey);
}

function showFound(state, sides) {
  if (sides.length !== panels.length || sides.some(({ found }, side) => found !== panels[side].found)) {
    panels = sides.map((each, side) => panel(each, side, sides.length > 1));
    byId("panels").replaceChildren(...panels.map(({ box }) => box));
    byId("found").classList.toggle("compare", sides.length > 1);
    scrollTo(0, 0);
  }
  const chosen = panels[state.side === "1" ? 1 : 0] ?? panels[0];
  for (const each of panels) each.tree.selected = each === chosen ? state.topic : "";
  const { topic } = chosen.tree;
  const name = topic.path.join(" › ") || topic.label;
  const wanted = new Set(topic.hits);
  const hits = chosen.found.hits.filter((hit) => wanted.has(hit.id));
  const hadFocus = byId("results").contains(document.activeElement);
  byId("topic-name").textContent = name;
  byId("show-all").hidden = !topic.id;
  byId("hits").replaceChildren(...hits.map(hitRenderer(state.q, sides)));
  byId("timings").textContent = timings(panels[0].found);
  const all = `${counted(chosen.found.hits.length, "result")} for “${state.q}”`;
  enter("found", topic.id ? `${hits.length} of ${all}` : all);
  if (hadFocus) byId("topic-name").focus({ preventScroll: true });
  if (byId("results").getBoundingClientRect().top < 0) byId("results").scrollIntoView();
}

function panel({ name, found }, side, compared) {
  const title = compared ? `${name} method` : "Topics";
  const tree = element("dcproxy-tree", { answer: found.answer });
  const note = compared && "classify" in found.timings ? [element("small", {}, `${found.timings.classify} ms`)] : [];
  const box = element("details", { className: "panel", open: true }, element("summary", {}, title, ...note), tree);
  tree.setAttribute("label", title);
  tree.addEventListener("topic-select", ({ detail }) => {
    go(addressWith({ topic: detail.id, side: side && detail.id ? "1" : "" }));
    if (narrow.matches) byId("results").scrollIntoView();
  });
  return { name, found, tree, box };
}

function timings({ timings: taken, cached }) {
  if (cached) return `from the cache in ${taken.total} ms`;
  const stages = [["searched", taken.window], ["sorted", taken.classify]].filter(([, ms]) => ms !== undefined);
  return stages.map(([stage, ms]) => `${stage} in ${ms} ms`).join(", ");
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  server.forget();
  go(addressWith({ q: byId("query").value.trim(), ...ALL_TOPICS }));
});
byId("key").addEventListener("submit", (event) => {
  event.preventDefault();
  server.useKey(byId("key-header").value, byId("key-value").value);
  show();
});
byId("retry").addEventListener("click", show);
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input")) return;
  event.preventDefault();
  byId("query").focus();
  byId("query").select();
});

if (!currentState().q) byId("query").focus();
show();
