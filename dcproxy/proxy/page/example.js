// The least that a page needs in order to use <dcproxy-tree>.

import "./dcproxy-tree.js";

const [form, message, tree, list] = ["form", "p", "dcproxy-tree", "ol"].map((tag) => document.querySelector(tag));
let hits = [];

function showTopic(topic) {
  const titles = hits.filter((hit) => topic.hits.includes(hit.id)).map((hit) => hit.title);
  list.replaceChildren(...titles.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const found = await fetch(`search?${new URLSearchParams(new FormData(form))}`)
    .then((response) => response.json())
    .catch(() => ({ error: "The search server cannot be reached." }));
  message.textContent = found.error ?? "";
  hits = found.hits ?? [];
  tree.selected = "";
  tree.answer = found.answer ?? null;
  showTopic(tree.topic);
});

tree.addEventListener("topic-select", (event) => showTopic(event.detail));
