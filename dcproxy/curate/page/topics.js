// The tree and the documents under its chosen topic: the whole tree with the sample, or one search's.

import "./dcproxy-tree.js";
import { askName, askTopic } from "./dialog.js";
import { byId, counted, element, figure } from "./elements.js";
import { documentParts, done, pathText, reporting, titleOf } from "./parts.js";
import { call } from "./server.js";

const MOST_SHOWN_OPEN = 100;
const NO_IDS = "These hits seem to have no ids. Name the field of the ids in the configuration, as `dcproxy init` does.";
const tree = byId("tree");
let nodes = [];
let found = null; // The search on show. Null for the whole tree.
let overview = null;
let chosen = []; // The chosen topic's path. Null for Other.
let listed = 0; // Counts the lists begun, so that a late response for an earlier one is dropped.
const opened = new Map(); // Whether each topic of the whole tree is open, by its id.

const flatten = (level) => level.flatMap((node) => [node, ...flatten(node.children)]);
const startsWith = (path, start) => start.every((name, depth) => path[depth] === name);
const chosenNode = () => nodes.find((node) => node.id === tree.selected);
const items = (selector) => [...tree.shadowRoot.querySelectorAll(selector)];

export const chosenPath = () => chosen ?? [];

export async function drawTopics(latest, search) {
  const [focused, parents] = [document.activeElement === tree, nodes.filter((node) => node.children.length)];
  if (!found) items("[aria-expanded]").forEach((item, place) => opened.set(parents[place].id, item.ariaExpanded));
  if (search?.query !== found?.query) chosen = [];
  [overview, found] = [latest, search];
  const { sampled, other } = overview;
  const answer = found?.answer ?? { tree: overview.tree, other: { count: other, hits: [] }, hits: [], scope: "all", total: sampled };
  nodes = flatten(answer.tree);
  tree.setAttribute("all-label", found ? "All results" : "All documents");
  tree.answer = answer;
  if (!found) restoreOpened();
  // A topic that has gone gives way to the nearest one above it.
  tree.selected = chosen ? nodes.findLast((node) => startsWith(chosen, node.path))?.id : "other";
  byId("coverage").textContent = coverage();
  byId("find").hidden = Boolean(found);
  await drawDocuments();
  if (focused || document.activeElement === document.body) focusTree();
}

function restoreOpened() {
  const parents = nodes.filter((node) => node.children.length);
  items("[aria-expanded]").forEach((item, place) => {
    item.ariaExpanded = opened.get(parents[place].id) ?? String(nodes.length <= MOST_SHOWN_OPEN);
  });
}

function focusTree() {
  const [item] = items('[aria-selected="true"]');
  item.focus({ preventScroll: true });
  item.firstElementChild.scrollIntoView({ block: "nearest" });
}

function coverage() {
  if (found) return `${counted(found.hits.length, "hit")} for “${found.query}”`;
  const { sampled, total } = overview;
  if (total === null) return `Counts of the first ${counted(sampled, "document")}`;
  return sampled < total ? `Counts of a sample: ${figure(sampled)} of ${figure(total)}` : `Counts of all ${counted(total, "document")}`;
}

async function drawDocuments() {
  const { id, path, label } = tree.topic;
  chosen = id === "other" ? null : path;
  byId("topic-name").textContent = path.at(-1) ?? label;
  byId("topic-way").textContent = pathText(path.slice(0, -1)) || "\xa0";
  byId("tools").hidden = !path.length;
  byId("move").hidden = isPhrase();
  await addDocuments(0);
}

async function addDocuments(start) {
  const list = ++listed;
  const [documents, words] = await Promise.all([
    found ? hitsOfTopic() : call("documents", { path: chosen, start }),
    call("words", { path: chosen }),
  ]);
  if (list !== listed) return;
  byId("words").textContent = words && `Typical words: ${words}`;
  const hits = byId("hits");
  const focused = [...hits.querySelectorAll("button")].indexOf(document.activeElement);
  hits.replaceChildren(...[...hits.children].slice(0, start), ...documents.map(documentItem));
  hits.querySelectorAll("button")[focused]?.focus();
  const count = found ? documents.length : chosenNode()?.count ?? (chosen ? overview.sampled : overview.other);
  byId("more").hidden = hits.children.length >= count;
  byId("end-note").textContent = count ? `${figure(hits.children.length)} of ${figure(count)}` : "No documents here.";
}

function hitsOfTopic() {
  const paths = new Map(found.answer.hits.map((hit) => [hit.id, hit.path]));
  const inside = tree.topic.hits;
  return found.hits.filter((hit) => inside.includes(hit.id)).map((hit) => ({ hit, path: paths.get(hit.id) ?? [] }));
}

function documentItem({ hit, path }) {
  const title = titleOf(hit);
  const move = () => askTopic(`Move “${title}” to`, { none: "Other (no topic)", fresh: true },
    async (target) => {
      // Hits without ids are numbered by rank, and a pin on a rank would move a hit of every search.
      if (found?.hits.every(({ id }, rank) => id === String(rank))) throw new Error(NO_IDS);
      done(await call("act", { action: "pin", id: hit.id, target }));
    });
  const teach = () => askTopic(`“${title}” is an example of`, { fresh: true },
    async (target) => done(`${await call("teach", { hit, target })}. It counts once you retrain.`));
  return element("li", { className: "hit" }, ...documentParts(hit), element("div", { className: "placement" },
    element("bdi", { className: path.length ? "breadcrumb" : "breadcrumb none" }, pathText(path) || "Other"),
    element("button", { className: "why", onclick: move, ariaLabel: `Move ${title}` }, "Move…"),
    element("button", { className: "why", onclick: teach, ariaLabel: `Teach ${title}` }, "Teach…")));
}

const isPhrase = () => chosenNode()?.source === "hits";

/** Changes the chosen topic, which then has the path `after`. */
async function change(action, more, after) {
  const description = await call("act", { action, path: chosen, phrase: isPhrase(), ...more });
  chosen = after;
  done(description);
}

const tools = {
  rename: () => askName(`Rename “${chosen.at(-1)}”`, chosen.at(-1),
    (name) => change("rename", { name }, [...chosen.slice(0, -1), name.trim().replace(/\s+/g, " ")])),
  merge: () => askTopic(`Merge “${chosen.at(-1)}” into`, { without: chosen, fresh: isPhrase() },
    (target) => change("merge", { target }, target)),
  move: () => askTopic(`Move “${chosen.at(-1)}” under`, { without: chosen, fresh: true, none: chosen.length > 1 ? "Top level" : "" },
    (target) => change("move", { target }, [...target, chosen.at(-1)])),
  hide: () => change("hide", {}, chosen.slice(0, -1)),
  find: () => askTopic("Go to a topic", {}, (path) => {
    chosen = path;
    byId("dialog").addEventListener("close", () => { byId("find").blur(); done(""); }, { once: true });
  }),
  more: () => addDocuments(byId("hits").children.length),
};
for (const [name, tool] of Object.entries(tools)) {
  // The second click of a double-click would act on the next topic.
  byId(name).addEventListener("click", reporting((event) => event.detail < 2 && tool()));
}

tree.addEventListener("topic-select", reporting(async () => {
  await drawDocuments();
  // A large tree comes without its emptiest branches, so a topic that seems to have no children may have some.
  if (found || !overview.partial || !chosenNode() || chosenNode().children.length) return;
  done("");
}));

tree.addEventListener("keydown", reporting(async (event) => {
  const name = (event.altKey ? { KeyM: "merge", KeyU: "move" }[event.code] : { F2: "rename", Delete: "hide" }[event.key]);
  if (!name || event.repeat) return;
  event.preventDefault();
  // The keys act on the topic that has the focus, which need not be the chosen one.
  tree.selected = nodes[items("li").indexOf(tree.shadowRoot.activeElement) - 1]?.id;
  const drawn = drawDocuments();
  await Promise.all([drawn, byId(name).checkVisibility() && tools[name]()]);
}));
