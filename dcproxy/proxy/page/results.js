// One result: its link and snippet, and for each method its category and the reasons for it.

import { element, linked, webAddress } from "./elements.js";
import { addressWith } from "./state.js";

const flatten = (nodes) => nodes.flatMap((node) => [node, ...flatten(node.children)]);

/** Gives a function from a hit to its list item. `sides` has {name, found, explained} for each method. */
export function hitRenderer(query, sides) {
  const terms = new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const methods = sides.map(({ name, found: { answer }, explained }, side) => ({
    explained,
    name: sides.length > 1 ? name : "",
    side: side ? String(side) : "",
    placements: new Map(answer.hits.map((hit) => [hit.id, hit])),
    nodeIds: new Map(flatten(answer.tree).map((node) => [JSON.stringify(node.path), node.id])),
  }));
  return (hit) => element("li", { className: "hit" },
    element("h3", { dir: "auto" }, linked(hit.url, hit.title || hit.url || hit.id)),
    element("p", { className: "address" }, shortAddress(hit.url)),
    element("p", { className: "snippet", dir: "auto" }, ...emphasised(hit.snippet, terms)),
    ...methods.filter((method) => method.placements.has(hit.id))
      .map((method) => placement(method.placements.get(hit.id), method)));
}

function shortAddress(text) {
  const url = webAddress(text);
  return url ? url.host + url.pathname.replace(/\/$/, "") : text;
}

function emphasised(text, terms) {
  return text.split(/([\p{L}\p{N}]+)/u).map((part) => (terms.has(part.toLowerCase()) ? element("b", {}, part) : part));
}

function placement(placed, method) {
  const button = element("button", { className: "why", ariaExpanded: "false" }, "Why here?");
  const reasons = element("div", { className: "reasons", hidden: true, ariaLive: "polite" });
  button.addEventListener("click", () => {
    reasons.hidden = !reasons.hidden;
    button.ariaExpanded = String(!reasons.hidden);
    if (!reasons.hidden) reasons.replaceChildren(...reasonsFor(placed, method));
  });
  const name = method.name ? [element("span", { className: "method" }, method.name)] : [];
  return element("div", { className: "placement" }, ...name, breadcrumb(placed.path, method), button, reasons);
}

/** A name is a link where the tree has a node for it. */
function breadcrumb(path, { nodeIds, side }) {
  const crumb = (name, topic) =>
    (topic ? element("a", { href: addressWith({ topic, side }), dir: "auto" }, name) : element("bdi", {}, name));
  const crumbs = path.flatMap((name, depth) =>
    [depth ? " › " : "", crumb(name, nodeIds.get(JSON.stringify(path.slice(0, depth + 1))))]);
  return element("span", { className: path.length ? "breadcrumb" : "breadcrumb none" },
    ...(path.length ? crumbs : ["No topic"]));
}

function reasonsFor({ id, path, confidence }, method) {
  if (!path.length) return ["No category of the directory fits this result well enough."];
  const meter = element("meter", { value: confidence, ariaLabel: "Confidence" });
  const waiting = element("i", {}, "…");
  wordsFor(id, method).then((words) => waiting.replaceWith(...words));
  return [
    element("p", {}, element("span", {}, "Confidence"), meter, `${Math.round(confidence * 100)}%`),
    element("p", {}, element("span", {}, "Words"), waiting),
  ];
}

/** Explaining takes longer than classifying, so it is asked for only when someone wants it. */
async function wordsFor(id, { explained }) {
  try {
    const words = (await explained()).answer.hits.find((hit) => hit.id === id)?.words ?? [];
    return words.length ? words.map((word) => element("mark", { dir: "auto" }, word)) : ["No single word decided it."];
  } catch (error) {
    return [error.message];
  }
}
