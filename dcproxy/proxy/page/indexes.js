// The control that shows which index is searched, and switches to another.

import { byId, element } from "./elements.js";

const SEARCHES_ALL = ["elasticsearch", "opensearch"];

/** Where the backend lists no indexes, as for a key that may only search, the name can be typed. */
export function showIndex(index, { indexes, defaultIndex, search }, asked = false) {
  const unnamed = SEARCHES_ALL.includes(search) ? "All indexes" : "Choose one";
  const names = [...new Set([index, defaultIndex, ...indexes])].sort(); // An alias is searched but not listed.
  const control = indexes.length
    ? element("select", {}, ...names.map((name) => element("option", { value: name }, name || unnamed)))
    : element("input", { spellcheck: false });
  const hadFocus = document.activeElement === byId("index");
  byId("index-control").replaceChildren(Object.assign(control, { id: "index", value: index }));
  byId("index-choice").hidden = !(asked || indexes.length || index || defaultIndex);
  if (hadFocus) control.focus();
}

/** The value for the URL, which is empty for the configured index. */
export function chosenIndex({ defaultIndex }) {
  const index = byId("index").value.trim();
  return index === defaultIndex ? "" : index;
}
