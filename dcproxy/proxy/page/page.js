// Shows the state that the URL holds.

import { byId, element, figure, linked } from "./elements.js";
import { chosenIndex, showIndex } from "./indexes.js";
import { showListing } from "./listing.js";
import { revealTopics, showPanels } from "./panels.js";
import { showProblem } from "./problems.js";
import { flatten } from "./results.js";
import * as server from "./server.js";
import { ALL_TOPICS, NEW_SEARCH, addressWith, currentState, followState } from "./state.js";

const METHOD_NAMES = { default: "Default", paper: "Paper" };
const go = followState(show);
let facts = null;
let latest = null;

async function show() {
  const before = latest;
  const state = (latest = currentState());
  const isShown = byId("found").offsetParent && ["q", "index", "view"].every((key) => state[key] === before[key]);
  if (state.q !== before?.q) byId("query").value = state.q;
  document.title = state.q ? `${state.q} – dcproxy` : "dcproxy";
  showLinks(state);
  server.turnTo(state);
  const slow = setTimeout(() => state === latest && state.q && enter(isShown ? "updating" : "loading", "Searching…"), 80);
  try {
    // The search does not wait for the facts. Its error is handled below, where it is asked for again.
    const searching = state.q && server.search(state, { preset: "" });
    const [told] = await Promise.all([server.facts(state), Promise.allSettled([searching])]);
    if (state !== latest) return;
    showFacts((facts = told));
    await searching;
    const sides = state.q ? await Promise.all(methodsFor(state).map((method) => ask(state, method))) : [];
    if (sides.length === 1) await followEdits(state, sides[0].found);
    if (state !== latest) return;
    if (!state.q && facts.needsKey) showError({ status: 401 });
    else if (!state.q) showStart();
    else if (!sides[0].found.hits.length) enter("empty", `No results for “${state.q}”`);
    else showFound(state, sides, isShown);
  } catch (error) {
    if (state === latest) showError(error);
  } finally {
    clearTimeout(slow);
  }
}

/** A link may hold the id that a topic had before it was renamed or merged. */
async function followEdits(state, { answer }) {
  const shown = ["", "other", ...flatten(answer.tree).map(({ id }) => id)];
  if (state.topic.split(",").every((id) => shown.includes(id))) return;
  const found = await server.search(state, { category: state.topic }).catch(() => null);
  if (!found || state !== latest) return;
  state.topic = found.topics.join(",");
  history.replaceState(null, "", addressWith({ topic: state.topic }));
}

function enter(state, status) {
  document.body.dataset.state = state;
  byId("found").ariaBusy = String(["loading", "updating"].includes(state));
  byId("status").textContent = status;
}

function methodsFor({ view }) {
  const configured = { name: METHOD_NAMES[facts.preset], preset: "" };
  const rival = facts.presets.find((preset) => preset !== facts.preset);
  return view === "compare" ? [configured, { name: METHOD_NAMES[rival], preset: rival }] : [configured];
}

async function ask(state, { name, preset }) {
  const explained = () => server.search(state, { preset, explain: true });
  return { name, found: await server.search(state, { preset }), explained };
}

function showLinks({ view }) {
  for (const [id, own] of [["view-topics", ""], ["view-compare", "compare"]]) {
    const isCurrent = (view === "compare" ? view : "") === own;
    byId(id).href = addressWith(isCurrent ? {} : { view: own, side: "" });
    byId(id).ariaCurrent = isCurrent ? "page" : null;
  }
  byId("home").href = addressWith({ q: "", view: "", ...NEW_SEARCH });
  byId("show-all").href = addressWith(ALL_TOPICS);
}

function showFacts({ index, examples, samples, categories, attribution }) {
  const example = (q) => element("a", { href: addressWith({ q, view: "", ...NEW_SEARCH }) }, q);
  byId("examples").replaceChildren(...examples.map(example));
  byId("examples").hidden = !examples.length;
  byId("samples").hidden = !samples;
  byId("credits").replaceChildren(
    `The directory of topics has ${figure(categories)} categories.`,
    ...attribution.flatMap((credit) => [" ", linked(credit.url, credit.text)]));
  showIndex(index, facts);
}

function showStart() {
  enter("start", "");
  if (document.activeElement !== byId("index")) byId("query").focus();
}

function showError(error) {
  enter("error", "");
  showProblem(error, facts);
}

/** `isShown`: this search is on the screen already, with another topic or fewer hits. */
function showFound(state, sides, isShown) {
  const [focused, listed] = [document.activeElement, byId("hits").children.length];
  const hadFocus = focused.closest("#results, #error");
  const { side, tree } = showPanels(state, sides, go);
  enter("found", showListing(state, facts, sides, sides[side].found, tree));
  byId("timings").textContent = timings(sides[0].found);
  if (!isShown) scrollTo(0, 0);
  const firstNew = focused === byId("more") && byId("hits").children[listed];
  if (firstNew) firstNew.firstElementChild.focus();
  else {
    if (hadFocus) byId("topic-name").focus({ preventScroll: true });
    if (byId("results").getBoundingClientRect().top < 0) byId("results").scrollIntoView();
  }
  revealTopics();
}

function timings({ timings: taken, cached }) {
  if (cached) return `from the cache in ${taken.total} ms`;
  const stages = [["searched", taken.window], ["sorted", taken.classify]].filter(([, ms]) => ms !== undefined);
  return stages.map(([stage, ms]) => `${stage} in ${ms} ms`).join(", ");
}

function search() {
  server.forget();
  go(addressWith({ q: byId("query").value.trim(), ...(facts && { index: chosenIndex(facts) }), ...NEW_SEARCH }));
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  search();
});
byId("index-control").addEventListener("change", search);
byId("key").addEventListener("submit", (event) => {
  event.preventDefault();
  server.useKey(byId("key-value").value.trim(), facts?.search);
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
