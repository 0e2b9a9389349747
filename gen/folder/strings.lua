-- The clock that stops a folder's Lua cannot look inside a library function. So this file limits the string functions
-- that could run for long without using much memory.

local checks = require("gen.folder.checks")

local strings = {}

local MOST_STEPS = 2e8

local find, gmatch, gsub, rep = string.find, string.gmatch, string.gsub, string.rep

-- The longest text on which a match cannot take too many steps. Each item that repeats may end anywhere, and so may
-- the search for a start. A last item that may be empty cannot fail, and so is never tried again.
---@param pattern string
---@return number
local function longest_text(pattern)
  local items = gsub(gsub(pattern, "%%b..", "x*x"), "%%(.)", function(escaped)
    return (find(escaped, "%d") and "x*x" or "x")
  end)
  items = gsub(gsub(items, "%[^?.[^%]]*%]", "x"), "[*+-]%)*$", "")
  local ends, steps = find(items, "^^") and 0 or 1, MOST_STEPS / math.max(#items, 1)
  for mark in gmatch(items, "[*+?-]") do
    ends = ends + (mark == "?" and 0 or 1)
    steps = mark == "?" and steps / 2 or steps * ends
  end
  -- So many ends can be placed in a text of n bytes in about (n + ends / 2) ^ ends / ends! ways.
  return steps < 1 and -1 or steps ^ (1 / ends) - (ends + 1) / 2
end

-- Replaces the functions in `string`, where methods find them too. The generator's own patterns are not held back.
---@param framed fun(f: function): function
function strings.bound(framed)
  for _, name in ipairs({ "find", "match", "gmatch", "gsub" }) do
    local real, longest = string[name], {}
    local function bounded(text, pattern, ...)
      if type(pattern) == "string" and type(text) == "string" then
        -- gmatch has no anchor, so what stands first in its pattern is a plain item.
        longest[pattern] = longest[pattern] or longest_text(name == "gmatch" and "x" .. pattern or pattern)
        local most = name == "find" and select(2, ...) and 100 * MOST_STEPS / #pattern or longest[pattern]
        if #text > most and checks.running_line() then
          error(("the pattern could take too long on a text of %d bytes: simplify it"):format(#text), 0)
        end
      end
      return real(text, pattern, ...)
    end
    rawset(string, name, framed(bounded))
  end
  rawset(string, "rep", function(text, count, separator)
    return text == "" and (separator or "") == "" and "" or rep(text, count, separator)
  end)
end

return strings
