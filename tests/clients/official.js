// Prints what an official client gets for a few calls: node official.js PACKAGE URL
const [name, node] = process.argv.slice(2);
const client = new (await import(name)).Client({ node, compression: true });
const search = { query: { match: { title: "jaguar" } } };
const pairs = [{ index: "jaguars" }, search];

// OpenSearch's client wraps bodies both ways.
const wraps = name.includes("opensearch");
const find = async (index, options) => {
  const response = await client.search({ index, ...(wraps ? { body: search } : search) }, options);
  return wraps ? response.body : response;
};

const found = await find("jaguars");
const topic = found.aggregations.dcproxy.meta.tree[0];
const drilled = await find("jaguars", { headers: { "X-Dcproxy-Category": topic.id } });
const many = wraps ? (await client.msearch({ body: pairs })).body : await client.msearch({ searches: pairs });
const missing = await find("missing").catch((error) => error.meta.statusCode);
console.log(JSON.stringify({ found, topic, drilled, many, missing }));
