// The list of what the edits file holds.

import { byId, element } from "./elements.js";
import { done, pathText, reporting } from "./parts.js";
import { call } from "./server.js";

export function drawEdits({ edits, file }) {
  const list = byId("edit-list");
  const hadFocus = list.contains(document.activeElement);
  byId("edits-file").textContent = `${edits.length ? "As saved in" : "None yet in"} ${file}. A proxy that has this file applies them within seconds.`;
  list.replaceChildren(...edits.map(editItem));
  if (hadFocus) byId("edits-title").focus();
}

function editItem({ kind, subject, target, note }) {
  const outcome = kind === "rename" ? target.at(-1) : pathText(target);
  const remove = reporting(async () => done(await call("act", { action: "remove", kind, subject })));
  return element("li", {},
    element("span", { className: "method" }, kind),
    element("span", {}, element("bdi", {}, pathText(subject)), ...(outcome ? [" → ", element("bdi", {}, outcome)] : [])),
    element("button", { className: "small", onclick: remove, ariaLabel: `Remove the ${kind} of ${pathText(subject)}` }, "Remove"),
    ...(note ? [element("p", { className: "warning" }, note)] : []));
}
