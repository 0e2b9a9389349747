-- Expands templates: CUDA C in which a line that starts with `//@` is Lua, and `$name.field` or `$(expression)` stands
-- for its value. `//@ include(path)` pastes another template in, once. The output has `#line`, so that the compiler's
-- messages point at the template.

local expander = {}

-- Lua for one line of text: a string literal with the substitutions joined in.
---@param line string
---@return string
local function translate_text(line)
  local before, rest = line:match("^(.-)%$(.*)$")
  if not before then
    return ("%q"):format(line)
  end
  local expression = rest:match("^%b()") or rest:match("^[%a_][%w_.]*") or ""
  return ("%q..show(%s, %q)..%s"):format(before, expression, expression, translate_text(rest:sub(#expression + 1)))
end

-- Lua for a whole template, line for line, so that Lua's messages point at the template too.
---@param text string
---@param path string
---@return string
local function translate(text, path)
  local lines = {}
  local number = 0
  local in_step = false -- whether the compiler's own count of lines is right
  for line in text:gmatch("([^\n]*)\n") do
    number = number + 1
    local directive = line:match("^%s*//@(.*)$")
    local marker = in_step and "" or ("emit('#line %d \"%s\"') "):format(number, path)
    lines[number] = directive or ("%semit(%s)"):format(marker, translate_text(line))
    in_step = not directive
  end
  return "local _ENV = ... " .. table.concat(lines, "\n")
end

---@param value any
---@param expression string
---@return string
local function show(value, expression)
  local kind = math.type(value) or type(value)
  if kind ~= "string" and kind ~= "integer" and kind ~= "boolean" then
    error(("$%s is %s, not a string, an integer or a boolean"):format(expression, kind), 2)
  end
  return tostring(value)
end

-- Makes a function that expands a template with some names defined. Any other name is an error.
---@param read fun(path: string): string
---@return fun(path: string, names: table<string, any>): string
function expander.new(read)
  ---@type table<string, function>
  local compiled = {}

  return function(root, names)
    local parts, included = {}, {}
    local scope = { show = show, math = math, ipairs = ipairs }

    ---@param line string
    function scope.emit(line)
      parts[#parts + 1] = line
    end

    -- Emits a user's text so that the compiler's messages give its own name and lines.
    ---@param name string
    ---@param text string
    function scope.paste(name, text)
      scope.emit(('#line 1 "%s"\n%s\n'):format(name, text))
    end

    ---@param path string
    function scope.include(path)
      if not included[path] then
        included[path] = true
        compiled[path] = compiled[path] or assert(load(translate(read(path), path), "@" .. path))
        compiled[path](scope)
      end
    end

    setmetatable(scope, {
      __index = function(_, name)
        if names[name] == nil then
          error(("%s is not defined"):format(name), 2)
        end
        return names[name]
      end,
    })
    scope.include(root)
    return table.concat(parts, "\n") .. "\n"
  end
end

return expander
