-- Loads a user's folder as a family, which from then on takes the same path as a built-in one.

local checks = require("gen.folder.checks")
local family = require("gen.family")
local record = require("gen.record")
local sandbox = require("gen.folder.sandbox")
local signature = require("gen.folder.signature")
local source = require("gen.folder.source")
local variant = require("gen.folder.variant")

local folder = {}

-- A policy that was tuned before an edit is a worse guess than any that was tuned after it.
local OTHER_EDITION = 1000

-- Listing this many policies takes a small part of one request's time limit.
local MOST_LISTED = 2048

local table_kind, function_kind = checks.of_type("table"), checks.of_type("function")

local FIELDS = {
  name = checks.name,
  arguments = table_kind,
  items = checks.amount,
  cases = table_kind,
  variants = table_kind,
  reference = table_kind,
  default = function_kind,
  distance = function_kind,
  options = table_kind,
}

-- Gives a problem two views of its fields: `fixed` has the constants and types, and `sized` has the sizes too.
---@param arguments Argument[]
---@param problem Problem
local function add_views(arguments, problem)
  local fixed, sized = {}, { items = 1 << problem.size_class }
  for _, argument in ipairs(arguments) do
    sized[argument.name] = problem.fields[argument.name]
    fixed[argument.name] = argument.role ~= "size" and sized[argument.name] or nil
  end
  problem.fixed = checks.strict(fixed, "%s is no constant or type of the family, and nothing else is known here")
  problem.sized =
    checks.strict(sized, "a problem has its constants, its types, items and each size but the first, but no %s")
end

-- Problems with the same constants and types are as far apart as their sizes are, in doublings.
---@param arguments Argument[]
---@param a table<string, Word>
---@param b table<string, Word>
---@return number?
local function usual_distance(arguments, a, b)
  local distance = 0
  for _, argument in ipairs(arguments) do
    local mine, other = a[argument.name], b[argument.name]
    if argument.role == "size" and math.type(mine) and math.type(other) then
      distance = distance
        + math.abs(math.log(math.max(mine --[[@as integer]], 1) / math.max(other --[[@as integer]], 1), 2))
    elseif mine ~= other then
      return nil
    end
  end
  return distance
end

---@param own table<string, any>
---@param arguments Argument[]
---@return fun(problem: Problem, other: Problem): integer?
local function distance_of(own, arguments)
  return function(problem, other)
    local distance = usual_distance(arguments, problem.fields, other.fields)
    if own.distance and problem.fields.edition == other.fields.edition then
      distance = own.distance(problem.sized, other.sized)
      distance = distance and checks.value("what distance gives", distance, checks.of_type("number"), "distance")
    end
    local edits = problem.fields.edition == other.fields.edition and 0 or OTHER_EDITION
    return distance and edits + math.floor(math.min(math.abs(distance), OTHER_EDITION - 1) + 0.5) or nil
  end
end

-- The default serves sizes that it does not suit, so it is checked as if for any size.
---@param policy Policy
---@param variants table<string, Variant>
---@param problem Problem
---@param device Device
---@param word string the field of family.lua that chose it
local function check_default(policy, variants, problem, device, word)
  local space = family.space(variants[policy.variant], problem, device)
  for name in pairs(policy) do
    if name ~= "variant" and not space[name] then
      checks.refuse(name, "default gives %s, which is no parameter of the variant %s", name, policy.variant)
    end
  end
  local text, any_size = family.complete_policy(policy, space), setmetatable({ size_class = 0 }, { __index = problem })
  local usable, why = family.policy({ variants = variants }, text, any_size, device)
  if not usable then
    checks.refuse(word, "the default policy '%s' cannot be used: %s; choose another with `default`", text, why)
  end
end

-- What the family's `default` says, or else the first variant by name that applies.
---@param own table<string, any>
---@param variants table<string, Variant>
---@return fun(problem: Problem, device: Device): Policy
local function default_of(own, variants)
  return function(problem, device)
    local given = own.default and own.default(problem.sized, variant.device_view(device))
    local policy = {}
    for name, value in pairs(own.default and checks.value("what default gives", given, table_kind, "default") or {}) do
      policy[name] = math.type(value) and math.tointeger(value) or value
    end
    for _, name in ipairs(record.sorted_names(variants)) do
      local applies = variants[name].applies
      policy.variant = policy.variant
        or not variants[name].hidden and (not applies or applies(problem, device)) and name
        or nil
    end
    if not variants[policy.variant] then
      checks.refuse(
        policy.variant or "applies",
        policy.variant and "there is no variant %s" or "no variant applies",
        policy.variant
      )
    end
    check_default(policy, variants, problem, device, own.default and "default" or "space")
    return policy
  end
end

---@param own table<string, any>
---@param arguments Argument[]
---@return table<string, Variant>
local function variants_of(own, arguments)
  local variants = {}
  for name, given in pairs(own.variants) do
    variants[checks.value("a variant's name", name, checks.name, "variants")] = variant.of(name, given, arguments)
  end
  if variants.reference or not next(variants) then
    checks.refuse("variants", "variants needs at least one variant, and none that is called reference")
  end
  if own.reference then
    variants.reference = variant.of("reference", own.reference, arguments)
    variants.reference.hidden = true
  end
  return variants
end

-- Gives the family, and what C needs to know of it. `files` gains each file that was read, and no other ever is.
---@param read_file Reader
---@param library Reader
---@param files table<string, string>
---@param framed fun(f: function): function
---@return Family, table
function folder.load(read_file, library, files, framed)
  local is_loading = true

  ---@type Reader
  local function read(path)
    if files[path] or not is_loading then
      return files[path], not files[path] and ("%s was not read when the family was loaded"):format(path) or nil
    end
    local text, why = read_file(path)
    files[path] = text and text:gsub("^\u{feff}", ""):gsub("\r\n?", "\n")
    if text and text:find("\0", 1, true) then
      error(path .. ":1: the file has zero bytes in it, as UTF-16 does: save it as UTF-8", 0)
    end
    return files[path], why
  end

  local given = sandbox(read, framed)("family.lua")
  if type(given) ~= "table" then
    checks.refuse(nil, "it must return a table, as the one that `tune new` writes does")
  end
  local own = checks.fields("the family", given, FIELDS, { "name", "arguments", "cases", "variants" })
  if pcall(require, "gen.families." .. own.name) then
    checks.refuse("name", "%s is the name of a built-in family: choose another", own.name)
  end
  local arguments = signature.arguments(own.arguments)
  local variants = variants_of(own, arguments)
  local expand =
    source.maker(variants, checks.list("options", own.options or {}, source.option), arguments, read, library)
  is_loading = false

  local described, contents = signature.compile(arguments, own.cases, own.items), {}
  for index, path in ipairs(record.sorted_names(files)) do
    contents[index] = ("%s\n%d\n%s"):format(path, #files[path], files[path])
  end
  described.name, described.has_reference, described.contents = own.name, own.reference ~= nil, table.concat(contents)

  ---@type Family
  local description = {
    variants = variants,
    default = default_of(own, variants),
    distance = distance_of(own, arguments),
    expand = expand,
    most_listed = MOST_LISTED,
    has_own_fields = true,
    complete = function(problem)
      add_views(arguments, problem)
    end,
  }
  return description, described
end

return folder
