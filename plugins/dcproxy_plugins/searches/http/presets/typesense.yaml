request:
  paths: /collections/{index}/documents/search
  query: q
  size: [per_page, limit]
  offset: offset
  page: page
  max_size: 250
  select: include_fields
  deselect: exclude_fields
  lists: commas
  drop: [facet_by, facet_query, max_facet_values, highlight_fields, highlight_full_fields]
  credentials: x-typesense-api-key
response:
  hits: hits
  groups: grouped_hits
  document: document
  id: id
  total: found
  total_in_groups: found_docs
  size: request_params.per_page
  page: page
  partial: search_cutoff
multi:
  paths: /multi_search
  searches: searches
  results: results
  index: collection
  merged: union
  url_defaults: true
