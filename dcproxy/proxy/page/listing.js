// The list of the chosen topic's results: how much of the search it covers, and the way to more.

import { byId, counted, figure } from "./elements.js";
import { hitRenderer } from "./results.js";
import { addressWith } from "./state.js";

/** Shows the hits of `found` that stand under the tree's topic, and gives the sentence for the status line. */
export function showListing(state, facts, sides, found, tree) {
  const { topic, topics } = tree;
  const hits = found.hits.filter((hit) => topic.hits.includes(hit.id));
  const items = hits.map(hitRenderer(state.q, sides));
  const differing = items.filter((item) => item.matches(".differs")).length;
  byId("topic-name").textContent = topics.map(({ path, label }) => path.join(" › ") || label).join(", ");
  byId("show-all").hidden = !topic.id;
  byId("missing-topic").hidden = state.topic.split(",").every((id) => !id || topics.some((each) => each.id === id));
  byId("differences").hidden = sides.length < 2;
  byId("differences").textContent = `Placed differently: ${figure(differing)} of ${counted(hits.length, "result")}`;
  byId("hits").replaceChildren(...items);

  const [fetched, asked, { total }] = [found.hits.length, Number(state.window) || facts.window, found.answer];
  const isPart = typeof total === "number" ? total > fetched : fetched >= asked;
  // A backend that gave fewer hits than were asked for will give no more.
  const next = isPart && fetched >= asked ? Math.min(2 * asked, facts.maxWindow) : asked;
  showEnd(isPart, fetched, next > asked && next, total);
  const all = `${isPart && total ? `${figure(fetched)} of ${counted(total, "result")}` : counted(fetched, "result")} for “${state.q}”`;
  if (!topic.id) return isPart ? `Top ${all}` : all;
  return `${figure(hits.length)} ${isPart ? "in the top" : "of"} ${all}`;
}

function showEnd(isPart, fetched, next, total) {
  byId("end").hidden = !isPart;
  byId("end-note").textContent = `Only the top ${figure(fetched)} are sorted.${next ? "" : " Narrow the search to see others."}`;
  byId("more").hidden = !next;
  if (!next) return;
  byId("more").href = addressWith({ window: String(next) });
  byId("more").textContent = total <= next ? `Show all ${figure(total)}` : `Show the top ${figure(next)}`;
}
