-- Problems and policies as text: `name=value` fields between spaces, sorted by name.

local record = {}

---@alias Word string|integer

---@generic T
---@param map table<string, T>
---@return string[]
function record.sorted_names(map)
  local names = {}
  for name in pairs(map) do
    names[#names + 1] = name
  end
  table.sort(names)
  return names
end

-- Gives nil and the word at fault for text that is no record.
---@param text string
---@return table<string, Word>?, string?
function record.parse(text)
  local fields = {}
  for word in text:gmatch("%S+") do
    local name, value = word:match("^([%l_][%l%d_]*)=([%w_-]+)$")
    if not name or fields[name] then
      return nil, word
    end
    fields[name] = value:match("^-?%d+$") and math.tointeger(tonumber(value)) or value
  end
  return fields
end

-- A policy's text: the variant, then the parameters that `names` lists.
---@param policy Policy
---@param names string[]
---@return string
function record.format_policy(policy, names)
  local words = { policy.variant }
  for index, name in ipairs(names) do
    words[index + 1] = name .. "=" .. tostring(policy[name])
  end
  return table.concat(words, " ")
end

return record
