-- For wrk: sends a file's requests in turn, and counts the responses that are not as expected.
-- Arguments: the file, where to begin in it, the status header, "cached" or "fresh", and text in the body.

local threads = {}
local requests, place = {}, 0
local state, cached, text
wrong, example = 0, ""

function setup(thread)
  table.insert(threads, thread)
end

function init(arguments)
  for line in io.lines(arguments[1]) do
    local method, target, body = line:match("^(%S+) (%S+) (.*)$")
    if body == "" then
      table.insert(requests, wrk.format(method, target, {}))
    else
      table.insert(requests, wrk.format(method, target, { ["Content-Type"] = "application/json" }, body))
    end
  end
  place, state, cached, text = tonumber(arguments[2]), arguments[3], arguments[4] == "cached", arguments[5]
end

function request()
  place = place % #requests + 1
  return requests[place]
end

function response(status, headers, body)
  local said, timing = headers["X-Dcproxy-Status"] or "", headers["Server-Timing"] or ""
  local from_cache = timing:find("dc-cache", 1, true) ~= nil
  if status ~= 200 or said ~= state or from_cache ~= cached or not body:find(text, 1, true) then
    wrong, example = wrong + 1, status .. " " .. said .. " " .. timing
  end
end

function done(summary)
  local errors, thread = summary.errors, threads[1]
  local lost = errors.connect + errors.read + errors.write + errors.timeout
  print(summary.requests, summary.duration, summary.bytes, lost + thread:get("wrong"), thread:get("example"))
end
