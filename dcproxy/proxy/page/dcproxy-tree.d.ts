// The types of dcproxy-tree.js. Keep the two files side by side.

/** A node of an answer's tree. `count` includes the descendants' hits; `hits` does not. */
export interface AnswerNode {
  id: string;
  label: string;
  path: string[];
  count: number;
  hits: string[];
  children: AnswerNode[];
  /** Whether the name is the directory's or was taken from the hits. */
  source?: "directory" | "hits";
}

/** Where one hit belongs. */
export interface Placement {
  id: string;
  path: string[];
  /** The directory's part of the path. */
  category?: string[];
  /** A probability if the answer is `calibrated`; otherwise it only ranks the hits. */
  confidence: number;
  words?: string[];
  followed?: boolean;
  pinned?: boolean;
}

/** What dcproxy adds to a search. */
export interface Answer {
  model: string;
  window: number;
  tree: AnswerNode[];
  other: { count: number; hits: string[] };
  hits: Placement[];
  /** Whether the counts cover the top hits or every match. */
  scope?: "window" | "all";
  total?: number | null;
  calibrated?: boolean;
}

/** Ids as strings. `includes` also finds an id that the backend gives as a number. */
export interface HitIds extends Array<string> {
  includes(id: string | number, from?: number): boolean;
}

export interface Topic {
  /** The value for `dc.category`. It is empty for all results. */
  id: string;
  label: string;
  path: string[];
  /** All hits under the topic. If the answer's scope is "all", only those of the page that was asked for. */
  hits: HitIds;
}

/**
 * `<dcproxy-tree>` shows an answer's topics, and sends `topic-select` with its `topic` when a person chooses one.
 *
 * It follows the attributes `multiple` and `selected`, `label` (the tree's accessible name), and `all-label` and
 * `other-label` (the words for "All results" and "Other"). The CSS property `--dcproxy-accent` colours the selection
 * and the bars. The font and the text's colour are inherited.
 */
export class DcproxyTree extends HTMLElement {
  answer: Answer | null;
  /** Whether a person can choose several topics. It reflects the attribute. */
  multiple: boolean;
  /** Ids with commas between. Those that the answer lacks are left out; with none, all results are selected. */
  get selected(): string;
  set selected(ids: string | readonly string[] | null);
  /** The selection as one topic. For several, the ids and labels are joined and the path is empty. */
  readonly topic: Topic | null;
  /** Each selected topic. */
  readonly topics: Topic[];
}

declare global {
  interface HTMLElementTagNameMap {
    "dcproxy-tree": DcproxyTree;
  }
  interface GlobalEventHandlersEventMap {
    "topic-select": CustomEvent<Topic>;
  }
}
