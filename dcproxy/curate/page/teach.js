// Teach: one document at a time, with keys for its likeliest topics, and retraining.

import { askTopic } from "./dialog.js";
import { byId, counted, element } from "./elements.js";
import { documentParts, done, pathLabel, reporting, titleOf } from "./parts.js";
import { call } from "./server.js";

const POLL_MS = 400;
let asked = null; // The document on show. Null once it is answered, so that a second key cannot answer twice.
let watching = false;

export async function drawTeach() {
  const { hit, suggestions = [], answers, file } = await call("question");
  asked = hit;
  byId("question").hidden = !hit;
  byId("taught-all").hidden = Boolean(hit);
  byId("answers").textContent = `${counted(answers, "example")} in ${file}`;
  byId("asked").replaceChildren(...(hit ? [element("div", { className: "hit" }, ...documentParts(hit))] : []));
  const another = () => askTopic(`“${titleOf(hit)}” belongs in`, { fresh: true }, (path) => answer(hit, path));
  const focusedKey = document.activeElement.closest("#suggestions button")?.ariaKeyShortcuts;
  byId("suggestions").replaceChildren(
    ...suggestions.map((path, place) => choice(String(place + 1), pathLabel(path), () => answer(hit, path))),
    choice("O", "Another topic…", another),
    choice("S", "Skip", () => answer(hit, null)),
  );
  if (focusedKey) (buttonFor(focusedKey) ?? buttonFor("O")).focus();
  if (!watching) watch();
}

const buttonFor = (key) => [...byId("suggestions").children].find((button) => button.ariaKeyShortcuts === key);

function choice(key, label, work) {
  const properties = { onclick: reporting(work), ariaKeyShortcuts: key };
  return element("button", properties, element("kbd", { ariaHidden: "true" }, key), label);
}

async function answer(hit, target) {
  if (!asked) return;
  asked = null;
  try {
    done(await call("teach", { hit, target }));
  } catch (error) {
    asked = hit;
    throw error;
  }
}

/** Shows the state of the training, and follows it to its end. */
const watch = reporting(async () => {
  const wasRunning = watching;
  watching = false;
  const { running, progress, failed, obstacle } = await call("training");
  watching = running;
  byId("retrain").disabled = running || Boolean(obstacle);
  byId("training-bar").hidden = !running;
  byId("training-note").className = failed ? "failed" : "";
  byId("training-note").textContent = obstacle || progress || "Retrain after every 50 or so, for better questions.";
  if (running) setTimeout(watch, POLL_MS);
  if (running || !wasRunning || failed) return;
  // The question on show stays, since a key that was meant for it must not answer another.
  if (byId("teach").hidden) done("Retrained the model");
  else byId("status").textContent = "Retrained the model";
});

byId("retrain").addEventListener("click", reporting(async () => {
  await call("retrain");
  watching = true;
  byId("teach-title").focus();
  await watch();
}));

document.addEventListener("keydown", (event) => {
  const busy = event.target.closest("input, dialog") || event.ctrlKey || event.metaKey || event.altKey || event.repeat;
  const button = byId("teach").hidden || busy || !asked ? null : buttonFor(event.key.toUpperCase());
  if (!button) return;
  event.preventDefault();
  button.click();
});
