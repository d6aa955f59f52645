// The dialog that asks for a name or a topic. It stays open, with the reason, if the answer is refused.

import { byId, element } from "./elements.js";
import { pathLabel, warn } from "./parts.js";
import { call } from "./server.js";

const [dialog, input, list, error] = ["dialog", "dialog-text", "options", "dialog-error"].map(byId);
let asking = null;
let options = [];
let active = 0;
let listing = Promise.resolve();
let saving = false;

export function askName(title, name, accept) {
  open({ title, accept, help: "Links to the old name go on working." }, name);
}

/** `none` labels an option for the empty path. `fresh` allows a new topic. `without` is a branch to leave out. */
export function askTopic(title, { none = "", fresh = false, without = null }, accept) {
  const help = `Type to find a topic.${fresh ? " For a new one, type its whole path, as in Home > Lamps." : ""}`;
  open({ title, accept, help, topics: { none, fresh, without } }, "");
  listing = listOptions();
}

function open(question, text) {
  asking = question;
  byId("dialog-title").textContent = question.title;
  byId("dialog-help").textContent = question.help;
  Object.assign(input, { value: text, role: question.topics ? "combobox" : null });
  input.ariaExpanded = question.topics ? "true" : null;
  list.hidden = !question.topics;
  show([]);
  warn(error, "");
  dialog.showModal();
  input.select();
}

async function listOptions() {
  const [question, text] = [asking, input.value];
  const { none, fresh, without } = question.topics;
  const paths = await call("topics", { text }).catch((failure) => warn(error, failure.message) ?? []);
  if (asking !== question || input.value !== text) return;
  const found = paths.filter((path) => !without?.every((name, depth) => path[depth] === name))
    .map((path) => ({ path, label: [pathLabel(path)] }));
  const typed = text.split(/[>›]/).map((name) => name.trim()).filter(Boolean);
  const same = (path) => path.join(">").toLowerCase() === typed.join(">").toLowerCase();
  if (fresh && typed.length && !paths.some(same)) found.push({ path: typed, label: ["New topic: ", pathLabel(typed)] });
  if (none && none.toLowerCase().startsWith(text.trim().toLowerCase())) found.unshift({ path: [], label: [none] });
  show(found);
}

function show(found) {
  options = found;
  list.replaceChildren(...found.map(({ label }, place) => element("li", {
    id: `option-${place}`,
    role: "option",
    onclick: () => { activate(place); byId("dialog-form").requestSubmit(); },
  }, ...label)));
  activate(0);
}

function activate(place) {
  active = place;
  for (const [each, item] of [...list.children].entries()) item.ariaSelected = String(each === place);
  input.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  list.children[place]?.scrollIntoView({ block: "nearest" });
}

input.addEventListener("input", () => {
  warn(error, "");
  if (asking.topics) listing = listOptions();
});

input.addEventListener("keydown", (event) => {
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (!step || !options.length) return;
  event.preventDefault();
  activate((active + step + options.length) % options.length);
});

byId("dialog-form").addEventListener("submit", async (event) => {
  event.preventDefault();
  if (saving) return;
  saving = true;
  try {
    await listing; // Enter may come before the topics for the last letter do.
    if (asking.topics && !options.length) throw new Error("No topic has these words.");
    await asking.accept(asking.topics ? options[active].path : input.value);
    dialog.close();
  } catch (failure) {
    warn(error, failure.message);
  }
  saving = false;
});

byId("cancel").addEventListener("click", () => dialog.close());
