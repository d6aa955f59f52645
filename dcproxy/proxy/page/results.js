// One result: its link and snippet, and for each method its topic and the reasons for it.

import { element, linked, webAddress } from "./elements.js";
import { reasonsFor } from "./reasons.js";
import { addressWith } from "./state.js";

export const flatten = (nodes) => nodes.flatMap((node) => [node, ...flatten(node.children)]);

/** Gives a function from a hit to its list item. `sides` has {name, found, explained} for each method. */
export function hitRenderer(query, sides) {
  const terms = new Set(query.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const methods = sides.map(({ name, found: { answer }, explained }, side) => ({
    answer,
    explained,
    name: sides.length > 1 ? name : "",
    side: side ? String(side) : "",
    placements: new Map(answer.hits.map((hit) => [hit.id, hit])),
    nodeIds: new Map(flatten(answer.tree).map((node) => [JSON.stringify(node.path), node.id])),
  }));
  return (hit) => {
    const placing = methods.filter((method) => method.placements.has(hit.id));
    const differs = new Set(placing.map((method) => JSON.stringify(shownPath(hit.id, method)))).size > 1;
    return element("li", { className: differs ? "hit differs" : "hit" },
      element("h3", { dir: "auto", tabIndex: -1 }, linked(hit.url, hit.title || hit.url || hit.id)),
      element("p", { className: "address" }, shortAddress(hit.url)),
      element("p", { className: "snippet", dir: "auto" }, ...emphasised(hit.snippet, terms)),
      ...(differs ? [element("p", { className: "difference" }, "Placed differently")] : []),
      ...placing.map((method) => placement(method.placements.get(hit.id), method)));
  };
}

/** The path of a hit's topic, which is empty for a hit in Other. */
const shownPath = (id, { answer, placements }) => (answer.other.hits.includes(id) ? [] : placements.get(id).path);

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
  return element("div", { className: "placement" }, ...name, breadcrumb(placed, method), button, reasons);
}

/** A name is a link where the tree has a node for it. */
function breadcrumb({ id, category }, method) {
  const { nodeIds, side } = method;
  const path = shownPath(id, method);
  const crumb = (name, topic, className = "") => (topic
    ? element("a", { href: addressWith({ topic, side }), dir: "auto", className }, name)
    : element("bdi", { className }, name));
  if (!path.length) return element("span", { className: "breadcrumb none" }, crumb("Other", "other"));
  const crumbs = path.flatMap((name, depth) => [
    depth ? " › " : "",
    crumb(name, nodeIds.get(JSON.stringify(path.slice(0, depth + 1))), depth >= category?.length ? "from-hits" : ""),
  ]);
  return element("span", { className: "breadcrumb" }, ...crumbs);
}
