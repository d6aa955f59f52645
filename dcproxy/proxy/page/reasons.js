// What "Why here?" says about one hit.

import { element } from "./elements.js";

const sentence = (...content) => element("p", {}, ...content);
const marked = (words) => words.flatMap((word) => [" ", element("mark", { dir: "auto" }, word)]);
const quoted = (name) => ["“", element("bdi", {}, name), "”"];

/** `explained` gives the same search with each hit's words. That takes longer, so it is asked for only here. */
export async function reasonsFor({ id, path, pinned }, { answer, explained }) {
  if (!pinned && !path.length) return [sentence("It is in Other because no topic fits it well enough.")];
  if (path.length && answer.other.hits.includes(id)) {
    return [sentence("It is in Other because too few results are like it: the tree has room only for larger topics.")];
  }
  const placed = (await explained()).answer.hits.find((hit) => hit.id === id);
  if (JSON.stringify(placed?.path) !== JSON.stringify(path)) {
    return [sentence("The results have changed since this list was made. Search again to see why.")];
  }
  return pinned ? [byEditor(placed)] : [...byText(placed, answer), ...chance(placed, answer)];
}

function byEditor({ words }) {
  return words?.length ? sentence("An editor sends results with these words here:", ...marked(words))
    : sentence("An editor placed it.");
}

/** The words of a hit that followed others did not place it, and may point elsewhere, so they are left out. */
function byText({ id, path, category = path, words, followed }, { hits }) {
  const isPhrase = category.length < path.length;
  const origin = isPhrase ? [sentence(...quoted(path.at(-1)), " is a name taken from these results.")] : [];
  if (followed) {
    const hasCompany = hits.some((hit) => hit.id !== id && path.every((name, depth) => name === hit.path[depth]));
    const others = `other results in ${hasCompany ? "this" : "a related"} topic`;
    // A follower's text may well name its category, so say how it was placed and not what its text lacks.
    return [...origin, sentence(isPhrase ? `It does not use that name in full, but it resembles ${others}.`
      : `It is here mainly because it resembles ${others}.`)];
  }
  return [...origin, words?.length ? sentence("These words in it point to this topic:", ...marked(words))
    : sentence("No single word put it here.")];
}

/**
 * Only a calibrated confidence is a probability. It is that of the category, not of a phrase under it.
 * A hit without reasons was placed by a rule, such as its own category field, and has a nominal confidence.
 */
function chance({ path, category = path, confidence, words, followed }, { calibrated }) {
  if (!calibrated || !category.length || !(words?.length || followed)) return [];
  const tenths = Math.round(confidence * 10);
  const share = { 0: "Fewer than 1", 10: "More than 9" }[tenths] ?? `About ${tenths}`;
  return [sentence(`${share} in 10 results like this one belong in `, ...quoted(category.at(-1)), ".")];
}
