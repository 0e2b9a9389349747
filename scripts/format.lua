-- Formats Lua 5.4 files with conda-forge's stylua, which reads only Lua 5.1. Each newer token is disguised as an older
-- one of the same width, and is put back afterwards: stylua never adds, drops or reorders those.
--
-- usage: lua5.4 scripts/format.lua [--check] FILE...

local disguises = {
  { older = "_was_tag", newer = { " <const>", " <close>" } },
  { older = ">=", newer = { "//", "<<", ">>" } },
  { older = "==", newer = { "~=" } }, -- so that the next row leaves it alone
  { older = "-", newer = { "&", "|", "~" } },
}

---@param token string
---@return string
local function literal(token)
  return (token:gsub("%p", "%%%0"))
end

-- Gives the text with `older` for each of `newer`, and what each `older` in it stands for.
---@param text string
---@param older string
---@param newer string[]
---@return string, string[]
local function disguise(text, older, newer)
  local masked = text
  for _, token in ipairs(newer) do
    masked = masked:gsub(token, older)
  end
  local originals = {}
  for at in masked:gmatch("()" .. literal(older)) do
    originals[#originals + 1] = text:sub(at, at + #older - 1)
  end
  return masked, originals
end

---@param text string
---@param path string
---@return string
local function run_stylua(text, path)
  local scratch = os.tmpname()
  assert(assert(io.open(scratch, "w")):write(text)):close()
  local pipe = assert(io.popen("stylua - <" .. scratch))
  local formatted, succeeded = pipe:read("a"), pipe:close()
  os.remove(scratch)
  return assert(succeeded and formatted, "stylua failed on " .. path)
end

---@param text string
---@param path string
---@param row integer
---@return string
local function format(text, path, row)
  if not disguises[row] then
    return run_stylua(text, path)
  end
  local older = disguises[row].older
  local masked, originals = disguise(text, older, disguises[row].newer)
  local restored = format(masked, path, row + 1):gsub(literal(older), function()
    return assert(table.remove(originals, 1), "stylua added a token to " .. path)
  end)
  assert(#originals == 0, "stylua dropped a token of " .. path)
  return restored
end

local check = arg[1] == "--check" and table.remove(arg, 1)
local clean = true
for _, path in ipairs(arg) do
  local file <close> = assert(io.open(path))
  local text = file:read("a")
  local formatted = format(text, path, 1)
  if formatted ~= text and check then
    io.stderr:write(path, ": not formatted; run 'make format'\n")
    clean = false
  elseif formatted ~= text then
    assert(assert(io.open(path, "w")):write(formatted)):close()
  end
end
os.exit(clean)
