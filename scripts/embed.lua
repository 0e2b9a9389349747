-- Writes the C table of runtime/base/embedded.h on stdout.
-- Each argument is a path, or NAME=PATH to embed a file under another name. The last to give a name wins.

---@type table<string, string>
local paths = {}
---@type string[]
local names = {}
for _, argument in ipairs(arg) do
  local name, path = argument:match("^(.-)=(.*)$")
  name = name or argument
  if not paths[name] then
    names[#names + 1] = name
  end
  paths[name] = path or argument
end
table.sort(names)

---@param character string
---@return string
local function escape(character)
  return ("\\%03o"):format(character:byte())
end

print('#include "runtime/base/embedded.h"\nconst wt_embedded_file wt_embedded_files[] = {')
for _, name in ipairs(names) do
  local file <close> = assert(io.open(paths[name], "rb"))
  local text = file:read("a")
  print(('{"%s", "%s", %d},'):format(name, text:gsub('[%c"\\?\128-\255]', escape), #text))
end
print("{0}};")
