// The least that a page needs in order to use <dcproxy-tree>.

import "./dcproxy-tree.js";

const [form, tree, list] = ["form", "dcproxy-tree", "ol"].map((tag) => document.querySelector(tag));
let hits = [];

function showTitles(titles) {
  list.replaceChildren(...titles.map((textContent) => Object.assign(document.createElement("li"), { textContent })));
}

function showTopic(topic) {
  showTitles(hits.filter((hit) => topic.hits.includes(hit.id)).map((hit) => hit.title));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const found = await (await fetch(`search?${new URLSearchParams(new FormData(form))}`)).json();
  if (found.error) return showTitles([found.error]);
  hits = found.hits;
  tree.selected = "";
  tree.answer = found.answer;
  showTopic(tree.topic);
});

tree.addEventListener("topic-select", (event) => showTopic(event.detail));
