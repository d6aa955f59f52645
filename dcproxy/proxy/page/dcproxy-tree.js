// <dcproxy-tree>: an answer's topics as an ARIA tree. It stands alone, so it can be copied into any site.
// Set `answer` and, if you like, `selected`; listen for `topic-select`.

const styles = new CSSStyleSheet();
styles.replaceSync(`
  :host { display: block; --accent: var(--dcproxy-accent, #0f766e); }
  :host([hidden]), [aria-expanded="false"] > ul { display: none; }
  ul { list-style: none; margin: 0; padding: 0; }
  ul ul { margin-inline-start: .95em; border-inline-start: 1px solid color-mix(in srgb, currentColor 16%, transparent); }
  li { outline: none; }
  .row { display: flex; align-items: center; padding-block: .3em; padding-inline-end: .6em; border-radius: .45em; cursor: pointer; }
  .row:hover { background: color-mix(in srgb, currentColor 7%, transparent); }
  [aria-selected="true"] > .row { background: color-mix(in srgb, var(--accent) 17%, transparent); }
  li:focus-visible > .row { outline: 2px solid var(--accent); outline-offset: -2px; }
  .toggle { flex: none; width: 1.9em; height: 1.4em; display: grid; place-items: center; }
  .toggle::before { content: ""; width: 4px; height: 4px; border-radius: 50%; background: currentColor; opacity: .35; }
  [aria-expanded] > .row > .toggle::before {
    width: .36em; height: .36em; border: solid; border-width: 0 2px 2px 0; border-radius: 0; background: none;
    opacity: .6; rotate: -45deg;
  }
  [aria-expanded="true"] > .row > .toggle::before { rotate: 45deg; }
  .label { flex: 1; min-width: 0; overflow-wrap: anywhere; line-height: 1.4; }
  .way { display: block; font-size: .82em; line-height: 1.3; opacity: .75; }
  [role="tree"] > li > .row .name, [aria-selected="true"] > .row .name { font-weight: 600; }
  .share { flex: none; width: 2.4em; height: .3em; margin-inline: .6em .2em; border-radius: 1em;
    background: linear-gradient(to right, var(--accent) var(--share), color-mix(in srgb, currentColor 10%, transparent) 0); }
  .count { flex: none; min-width: 1.9em; text-align: end; font-size: .9em; font-variant-numeric: tabular-nums; opacity: .8; }
  @media (pointer: coarse) { .row { padding-block: .65em; } }
  @media (forced-colors: active) { [aria-selected="true"] > .row { border: 2px solid Highlight; } }
`);

const hitsUnder = (node) => [...node.hits, ...node.children.flatMap(hitsUnder)];

function span(name, ...children) {
  const made = Object.assign(document.createElement("span"), { className: name });
  made.append(...children);
  return made;
}

export class DcproxyTree extends HTMLElement {
  #answer = null;
  #selected = "";
  #topics = new Map(); // Each tree item's topic.
  #tree = document.createElement("ul");

  constructor() {
    super();
    this.attachShadow({ mode: "open" }).adoptedStyleSheets = [styles];
    this.#tree.setAttribute("role", "tree");
    this.#tree.addEventListener("click", (event) => this.#click(event));
    this.#tree.addEventListener("keydown", (event) => this.#press(event));
    this.shadowRoot.append(this.#tree);
  }

  connectedCallback() {
    this.#tree.setAttribute("aria-label", this.getAttribute("label") ?? "Topics");
    // A value set before this module loaded hides its accessor.
    for (const name of ["answer", "selected"].filter((each) => Object.hasOwn(this, each))) {
      const value = this[name];
      delete this[name];
      this[name] = value;
    }
  }

  get answer() { return this.#answer; }

  set answer(answer) {
    this.#answer = answer;
    this.#topics.clear();
    this.#tree.replaceChildren(...(answer ? this.#roots(answer).map((node) => this.#item(node, 0)) : []));
    this.selected = this.#selected;
  }

  /** A node's id, "other", or "" for all results. An id that the answer lacks selects all results. */
  get selected() { return this.topic?.id ?? this.#selected; }

  set selected(id) {
    this.#selected = id ?? "";
    const chosen = this.#chosen();
    for (const item of this.#topics.keys()) {
      item.setAttribute("aria-selected", item === chosen);
      item.tabIndex = item === chosen ? 0 : -1;
      if (item !== chosen && item.contains(chosen)) item.setAttribute("aria-expanded", true);
    }
  }

  /** The selected topic: {id, label, path, hits}, where `hits` has the ids of all hits under it. */
  get topic() { return this.#topics.get(this.#chosen()) ?? null; }

  #chosen() {
    const items = [...this.#topics.keys()];
    return items.find((item) => this.#topics.get(item).id === this.#selected) ?? this.#tree.firstElementChild;
  }

  #roots({ hits, tree, other }) {
    const plain = (id, label, ids) => ({ id, label, path: [], count: ids.length, hits: ids, children: [] });
    const all = plain("", this.getAttribute("all-label") ?? "All results", hits.map((hit) => hit.id));
    const rest = plain("other", this.getAttribute("other-label") ?? "Other", other.hits);
    return [all, ...tree, ...(rest.count ? [rest] : [])];
  }

  #item(node, depth) {
    const item = document.createElement("li");
    item.setAttribute("role", "treeitem");
    const row = Object.assign(this.#row(node, depth), { id: `row-${this.#topics.size}` });
    item.setAttribute("aria-labelledby", row.id);
    item.append(row);
    this.#topics.set(item, { id: node.id, label: node.label, path: node.path, hits: hitsUnder(node) });
    if (node.children.length) {
      const group = document.createElement("ul");
      group.setAttribute("role", "group");
      group.append(...node.children.map((child) => this.#item(child, node.path.length)));
      item.setAttribute("aria-expanded", true);
      item.append(group);
    }
    return item;
  }

  #row(node, depth) {
    const way = node.path.slice(depth, -1).join(" › ");
    const label = span("label", span("way", way), span("name", node.path.at(-1) ?? node.label));
    const share = span("share");
    share.style.setProperty("--share", `${(100 * node.count) / (this.#answer.window || 1)}%`);
    label.dir = "auto";
    return span("row", span("toggle"), label, share, span("count", String(node.count)));
  }

  #click({ target }) {
    const item = target.closest(".row")?.parentElement;
    if (!item) return;
    this.#focus(item);
    if (target.matches("[aria-expanded] > .row > .toggle")) {
      item.setAttribute("aria-expanded", item.getAttribute("aria-expanded") === "false");
    } else this.#choose(item);
  }

  #press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const item = event.target;
    const shown = [...this.#tree.querySelectorAll('li:not([aria-expanded="false"] li)')];
    const place = shown.indexOf(item);
    const expanded = item.getAttribute("aria-expanded");
    switch (event.key) {
      case "ArrowDown": this.#focus(shown[place + 1]); break;
      case "ArrowUp": this.#focus(shown[place - 1]); break;
      case "Home": this.#focus(shown[0]); break;
      case "End": this.#focus(shown.at(-1)); break;
      case "Enter": case " ": this.#choose(item); break;
      case "ArrowRight":
        if (expanded === "false") item.setAttribute("aria-expanded", true);
        else this.#focus(item.querySelector("li"));
        break;
      case "ArrowLeft":
        if (expanded === "true") item.setAttribute("aria-expanded", false);
        else this.#focus(item.parentElement.closest("li"));
        break;
      default: {
        if (!/^[\p{L}\p{N}]$/u.test(event.key)) return;
        const starts = (each) => this.#topics.get(each).label.toLowerCase().startsWith(event.key.toLowerCase());
        this.#focus([...shown.slice(place + 1), ...shown].find(starts));
      }
    }
    event.preventDefault();
  }

  #focus(item) {
    if (!item) return;
    for (const each of this.#topics.keys()) each.tabIndex = each === item ? 0 : -1;
    item.focus({ preventScroll: true });
    item.firstElementChild.scrollIntoView({ block: "nearest" });
  }

  #choose(item) {
    this.selected = this.#topics.get(item).id;
    this.dispatchEvent(new CustomEvent("topic-select", { detail: this.topic, bubbles: true, composed: true }));
  }
}

if (!customElements.get("dcproxy-tree")) customElements.define("dcproxy-tree", DcproxyTree);
