// Shows the state that the URL holds.

import { METHODS } from "./comparing.js";
import { byId, element, figure, linked } from "./elements.js";
import { chosenIndex, showIndex } from "./indexes.js";
import { showListing } from "./listing.js";
import { revealTopics, showPanels } from "./panels.js";
import { showProblem } from "./problems.js";
import { flatten } from "./results.js";
import { leavePlace, returnToPlace } from "./scrolling.js";
import * as server from "./server.js";
import { ALL_TOPICS, NEW_SEARCH, addressWith, currentState, followState, sideOf } from "./state.js";

const SLOW_MS = 2000; // By default the proxy gives up after 4 seconds, so this must come sooner.
const go = followState(show);
let facts = null;
let latest = null;

async function show() {
  leavePlace();
  const before = latest;
  const state = (latest = currentState());
  const isShown = byId("found").offsetParent && ["q", "index", "view"].every((key) => state[key] === before[key]);
  if (state.q !== before?.q) byId("query").value = state.q;
  document.title = state.q ? `${state.q} – dcproxy` : "dcproxy";
  showLinks(state);
  server.turnTo(state);
  const waits = [[80, "Searching…"], [SLOW_MS, "Still searching. The server is slow to answer…"]].map(
    ([delay, words]) => setTimeout(() => state === latest && state.q && showWait(words, isShown), delay));
  try {
    // The search does not wait for the facts. Its error is handled below, where it is asked for again.
    const searching = state.q && server.search(state, { preset: "" });
    const [told] = await Promise.all([server.facts(state), Promise.allSettled([searching])]);
    if (state !== latest) return;
    showFacts((facts = told));
    await searching;
    const sides = state.q ? await Promise.all(methodsFor(state).map((method) => ask(state, method))) : [];
    if (sides[0]?.found.hits.length) await findTopic(state, sides);
    if (state !== latest) return;
    if (!state.q && facts.needsKey) showError({ status: 401 });
    else if (!state.q) showStart();
    else if (!sides[0].found.hits.length) enter("empty", `No results for “${state.q}”`);
    else showFound(state, sides, isShown);
  } catch (error) {
    if (state === latest) showError(error);
  } finally {
    waits.forEach(clearTimeout);
  }
}

const lacks = ({ tree }, id) => !["", "other", ...flatten(tree).map((node) => node.id)].includes(id);

/** Asks the proxy for a chosen topic that the tree lacks. It may be renamed, or be from a narrower window. */
async function findTopic(state, sides) {
  const side = sides[sideOf(state)];
  if (!state.topic.split(",").some((id) => lacks(side.found.answer, id))) return;
  const chosen = await ask(state, side.method, state.topic).catch((error) => {
    if (error.status !== 400 && error.status !== 404) throw error;
  });
  if (!chosen || state !== latest) return;
  // That response lists only the topic's hits, while its tree covers the whole window.
  sides[sideOf(state)] = { ...chosen, found: { ...side.found, answer: chosen.found.answer } };
  state.topic = shownIds(chosen.found).join(",");
  history.replaceState(history.state, "", addressWith({ topic: state.topic }));
}

/** A topic with one subtopic shares that one's row and has no id in the tree, so its row is found by its hits. */
function shownIds({ topics, hits, answer }) {
  if (!hits.length || !topics.some((id) => lacks(answer, id))) return topics;
  const ids = new Set(hits.map(({ id }) => id));
  const isChosen = (node) => node.count && flatten([node]).every((each) => each.hits.every((id) => ids.has(id)));
  const rows = (nodes) => nodes.flatMap((node) => (isChosen(node) ? [node] : rows(node.children)));
  const found = rows([...answer.tree, { ...answer.other, id: "other", children: [] }]);
  return found.reduce((sum, { count }) => sum + count, 0) === ids.size ? found.map(({ id }) => id) : topics;
}

/** Whoever asked for more is at the end of the list, and cannot see the status line. */
function showWait(words, isShown) {
  enter(isShown ? "updating" : "loading", words);
  byId("end-note").textContent = words;
}

function enter(state, status) {
  document.body.dataset.state = state;
  byId("found").ariaBusy = String(["loading", "updating"].includes(state));
  byId("status").textContent = status;
}

function methodsFor({ view }) {
  const configured = { ...METHODS[facts.preset], preset: "" };
  const rival = facts.presets.find((preset) => preset !== facts.preset);
  return view === "compare" ? [configured, { ...METHODS[rival], preset: rival }] : [configured];
}

async function ask(state, method, category) {
  const options = { preset: method.preset, category };
  const explained = () => server.search(state, { ...options, explain: true });
  return { method, found: await server.search(state, options), explained };
}

/** A topic of the second tree is kept on leaving Compare only if `answer`, the first tree's, has it too. */
function showLinks(state, answer = { tree: [] }) {
  const topic = state.topic.split(",").filter((id) => !sideOf(state) || !lacks(answer, id)).join(",");
  for (const [id, own] of [["view-topics", ""], ["view-compare", "compare"]]) {
    const isCurrent = (state.view === "compare" ? state.view : "") === own;
    byId(id).href = addressWith(isCurrent ? {} : { view: own, side: "", topic });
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
  const tree = showPanels(state, sides, go);
  enter("found", showListing(state, facts, sides, tree));
  showLinks(state, sides[0].found.answer);
  byId("timings").textContent = timings(sides[0].found);
  const wasRead = returnToPlace();
  if (focused === byId("more") && isShown && !wasRead) {
    (byId("hits").children[listed] ?? byId("hits").lastElementChild)?.firstElementChild.focus();
  } else {
    if (hadFocus) byId("topic-name").focus({ preventScroll: true });
    if (!wasRead) scrollToStart(isShown);
  }
  revealTopics();
}

function scrollToStart(isShown) {
  if (!isShown) scrollTo(0, 0);
  else if (byId("results").getBoundingClientRect().top < 0) byId("results").scrollIntoView();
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
  if (event.key !== "/" || event.defaultPrevented || event.target.matches("input")) return;
  event.preventDefault();
  byId("query").focus();
  byId("query").select();
});

if (!currentState().q) byId("query").focus();
show();
