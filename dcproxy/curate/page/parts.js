// What the views share: a path, a document, and the way to report what happened.

import { byId, element, linked } from "./elements.js";

export const pathText = (path) => path.join(" › ");

export function pathLabel(path) {
  const way = path.slice(0, -1).flatMap((name) => [element("bdi", {}, name), " › "]);
  return element("span", {}, element("span", { className: "way" }, ...way), element("bdi", {}, path.at(-1)));
}

export const titleOf = (hit) => hit.title || hit.snippet.slice(0, 80) || hit.id;

export function documentParts(hit) {
  return [
    element("h3", { dir: "auto" }, linked(hit.url, hit.title || hit.url || hit.id)),
    element("p", { className: "snippet", dir: "auto" }, hit.snippet),
  ];
}

export function warn(where, message) {
  where.textContent = message.charAt(0).toUpperCase() + message.slice(1);
  where.hidden = !message;
}

/** Says what was done, and has the page draw itself again. */
export function done(description) {
  byId("status").textContent = description;
  document.dispatchEvent(new Event("changed"));
}

/** A listener whose failure is shown on the page. */
export const reporting = (work) => async (event) => {
  try {
    await work(event);
  } catch (error) {
    warn(byId("problem"), error.message);
  }
};
