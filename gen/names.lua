-- Finds the names of columns in a user's expression. No name reaches the compiler: each use of one is replaced by code
-- that stands for the column's number.
--
-- An identifier is a column if it is a column's name and no keyword, unless it is called, is a member or has one. Any
-- name may be written in backquotes, in which a backquote is doubled. A text that is just a name is that column.

local names = {}

---@param words string
---@return table<string, true>
local function set_of(words)
  local set = {}
  for word in words:gmatch("%S+") do
    set[word] = true
  end
  return set
end

local KEYWORDS = set_of([[
  alignof and auto bitand bitor bool break case char compl const constexpr continue decltype default do double
  else false float for if int long not not_eq nullptr or reinterpret_cast return short signed sizeof static_cast
  struct switch true unsigned void while xor]])
local PAIRS = set_of("&& || -> :: == != <= >=")
local BEFORE_MEMBER, AFTER_OTHER = set_of(". -> ::"), set_of("( . -> ::")
local DEPTHS = { ["("] = 1, ["["] = 1, ["{"] = 1, [")"] = -1, ["]"] = -1, ["}"] = -1 }
local LOOSER_THAN_AND = set_of("|| or ? , =")

-- Takes apart a text of pieces, each of which is its length in bytes, a colon and those bytes.
---@param text string
---@return string[]
function names.pieces(text)
  local pieces, at = {}, 1
  while at <= #text do
    local length, start = text:match("^(%d+):()", at)
    at = assert(start, "a table's description is damaged") + assert(math.tointeger(tonumber(length)))
    pieces[#pieces + 1] = text:sub(start, at - 1)
  end
  return pieces
end

-- The last byte of what starts with a quote of any kind at `at`.
---@param text string
---@param at integer
---@return integer?
local function closing_quote(text, at)
  local quote = text:sub(at, at)
  ---@type integer?
  local found = at - 1
  repeat
    found = text:find(quote == "`" and "`" or "[\\\n" .. quote .. "]", found + 2)
  until not found or not text:find(quote == "`" and "^``" or "^\\", found)
  return found
end

-- The last byte of the token that starts at `at`, and whether it is blank.
---@param text string
---@param at integer
---@return integer, boolean?
local function token_end(text, at)
  local pair = text:sub(at, at + 1)
  local after_blank = text:match("^%s+()", at) or text:match("^//[^\n]*()", at)
  if after_blank then
    return after_blank - 1, true
  elseif pair == "/*" then
    return select(2, text:find("*/", at + 2, true)) or #text, true
  elseif pair:find("^[`\"']") then
    return closing_quote(text, at) or #text
  end
  local after = text:match("^%.?%d[%w_.']*()", at) or text:match("^[%w_\128-\255]+()", at)
  return after and after - 1 or PAIRS[pair] and at + 1 or at
end

---@class Token
---@field text string
---@field blank string the spaces and comments before it

---@param text string
---@return Token[]
local function tokens_of(text)
  local tokens, at, blank_from = {}, 1, 1
  while at <= #text do
    local last, is_blank = token_end(text, at)
    if not is_blank then
      tokens[#tokens + 1] = { text = text:sub(at, last), blank = text:sub(blank_from, at - 1) }
      blank_from = last + 1
    end
    at = last + 1
  end
  return tokens
end

-- Code that does not compile, with a message that shows the name. Only harmless bytes of it are not escaped.
---@param name string
---@return string
local function refusal(name)
  local shown = name:sub(1, 200):gsub("[^%w _]", function(byte)
    return ("\\%03o"):format(byte:byte())
  end)
  return ('[] { static_assert(false, "no column has the name `%s`"); return 0; }()'):format(shown)
end

---@class Expression
---@field code string
---@field terms { code: string, reads: integer }[] the operands of its outermost `&&`, or else all of it
---@field reads integer the columns that it names, with bit 0 for the first
---@field tests integer those of them that it passes to is_null
---@field column? integer if it is nothing but a column

-- `spell` gives the code for a column's value, or with `is_null`, for whether it has none.
---@param text string
---@param columns string[] their names
---@param spell fun(column: integer, is_null: boolean): string
---@return Expression
function names.resolve(text, columns, spell)
  local numbers = {}
  for number, name in ipairs(columns) do
    numbers[name] = number
  end
  local tokens = tokens_of(text)
  if numbers[text] and not (#tokens == 1 and text:find("^`.*`$")) then
    tokens = { { text = "`" .. text:gsub("`", "``") .. "`", blank = "" } }
  end

  ---@param place integer
  ---@return string
  local function word(place)
    return tokens[place] and tokens[place].text or ""
  end

  -- The column that a token stands for, and the name if it is quoted.
  ---@param place integer
  ---@return integer?, string?
  local function column_at(place)
    if word(place):find("^`") then
      local name = (word(place):match("^`(.*)`$") or word(place)):gsub("``", "`")
      return numbers[name], name
    end
    local is_free = not (KEYWORDS[word(place)] or BEFORE_MEMBER[word(place - 1)] or AFTER_OTHER[word(place + 1)])
    return is_free and word(place):find("^[%a_\128-\255]") and numbers[word(place)] or nil
  end

  local codes, reads, tests, terms = {}, 0, 0, { { from = 1, reads = 0 } }
  local place, depth, is_conjunction = 1, 0, true
  while place <= #tokens do
    local token = tokens[place]
    local is_test = token.text == "is_null" and word(place + 1) == "(" and word(place + 3) == ")"
    local column, quoted = column_at(is_test and place + 2 or place)
    codes[#codes + 1] = token.blank .. (column and spell(column, is_test) or quoted and refusal(quoted) or token.text)
    if column then
      local bit = 1 << column - 1
      reads, terms[#terms].reads, tests = reads | bit, terms[#terms].reads | bit, tests | (is_test and bit or 0)
    elseif depth == 0 and (token.text == "&&" or token.text == "and") then
      terms[#terms + 1] = { from = #codes + 1, reads = 0 }
    end
    is_conjunction = is_conjunction and (depth > 0 or not LOOSER_THAN_AND[token.text])
    depth = depth + (DEPTHS[token.text] or 0)
    place = place + (is_test and (column or quoted) and 4 or 1)
  end

  local code = table.concat(codes)
  for index, term in ipairs(terms) do
    term.code = table.concat(codes, "", term.from, terms[index + 1] and terms[index + 1].from - 2 or #codes)
  end
  return {
    code = code,
    terms = is_conjunction and terms or { { code = code, reads = reads } },
    reads = reads,
    tests = tests,
    column = #tokens == 1 and column_at(1) or nil,
  }
end

return names
