// What "Why here?" says about one hit.

import { element } from "./elements.js";

const sentence = (text) => element("p", {}, text);
const row = (name, ...content) => element("p", {}, element("span", {}, name), ...content);

/** `explained` gives the same search with each hit's words. That takes longer, so it is asked for only here. */
export function reasonsFor({ id, path, category = path, confidence, pinned }, { answer, explained }) {
  if (pinned) return [sentence("An editor placed it.")];
  if (!path.length) return [sentence("It is in Other because no topic fits it well enough.")];
  if (answer.other.hits.includes(id)) {
    return [sentence("It is in Other because too few results are like it: the tree has room only for larger topics.")];
  }
  const waiting = row("Words", "…");
  explained().then(
    (found) => waiting.replaceWith(...evidence(found.answer.hits.find((hit) => hit.id === id) ?? {})),
    (error) => waiting.replaceWith(row("Words", error.message)));
  return [
    ...(category.length ? [row("Confidence", ...sureness(confidence, answer))] : []),
    waiting,
    ...(category.length < path.length ? [sentence(`“${path.at(-1)}” is a name taken from this group of results.`)] : []),
  ];
}

/** Unless the answer is calibrated, a confidence is no probability: it only ranks the hits. */
function sureness(confidence, { calibrated, hits }) {
  if (calibrated === true) {
    return [element("meter", { value: confidence, ariaLabel: "Confidence" }), `${Math.round(confidence * 100)}%`];
  }
  const placed = hits.filter(({ path, category = path }) => category.length);
  return [`Rank ${1 + placed.filter((hit) => hit.confidence > confidence).length} of ${placed.length}, surest first`];
}

function evidence({ words, followed }) {
  const marks = (words ?? []).map((word) => element("mark", { dir: "auto" }, word));
  return [
    row("Words", ...(marks.length ? marks : ["No single word decided it."])),
    ...(followed ? [sentence("It followed its neighbours: the results most like it are in this topic.")] : []),
  ];
}
