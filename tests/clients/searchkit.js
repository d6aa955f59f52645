// Prints what Searchkit makes of one InstantSearch request: node searchkit.js URL [CATEGORY]
import Searchkit from "searchkit";

const [host, category] = process.argv.slice(2);
const client = new (Searchkit.default ?? Searchkit)({
  connection: { host, headers: category ? { "X-Dcproxy-Category": category } : {} },
  search_settings: {
    search_attributes: ["title"],
    result_attributes: ["title"],
    highlight_attributes: ["title"],
    facet_attributes: [{ attribute: "kind", field: "kind", type: "string" }],
  },
});
let answer;
const { results } = await client.handleInstantSearchRequests(
  [
    { indexName: "jaguars", params: { query: "jaguar", facets: ["kind"], hitsPerPage: 5 } },
    { indexName: "jaguars", params: { query: "jaguar", hitsPerPage: 3 } },
  ],
  {
    hooks: {
      afterSearch: async (_, responses) => {
        answer = responses[0].aggregations?.dcproxy?.meta;
        return responses;
      },
    },
  },
);
console.log(JSON.stringify({ results, answer }));
