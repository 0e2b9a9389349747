-- The generator's entry points, which runtime/plan/generator.c calls. Each gives nil and a reason for a bad policy,
-- and raises an error for anything else.

local expander = require("gen.expander")
local family = require("gen.family")
local record = require("gen.record")
local steps = require("gen.steps")

---@class Request
---@field family string
---@field problem string
---@field size_class integer
---@field texts table<string, string>
---@field device Device
---@field policy string
---@field other string another problem's text

-- `find` gives a compiled template, and `embedded` the text of a file, by their paths in the project. `read` gives a
-- file of the user's folder, in a state that has one.
---@param find fun(path: string): function
---@param embedded Reader
---@param read Reader
---@param framed fun(f: function): function keeps the line of a tail call of `f`
---@return table<string, fun(request: Request): string?, any>
return function(find, embedded, read, framed)
  local generator = {}
  local expand = expander.new(function(path)
    return find("templates/" .. path)
  end)
  ---@type Family?
  local loaded

  ---@param request Request
  ---@param size_class integer
  ---@return Family, Problem
  local function open(request, size_class)
    ---@type Family
    local description = loaded or require("gen.families." .. request.family)
    return description, family.problem(description, request.problem, size_class, request.texts)
  end

  -- Makes an entry point of a function of a policy's variant and of what its template sees, which is `problem`,
  -- `device`, `policy`, `geometry` and each parameter by its own name.
  ---@param work fun(description: Family, variant: Variant, names: table<string, any>, kernel: string): string, any
  ---@return fun(request: Request): string?, any
  local function for_policy(work)
    return function(request)
      local description, problem = open(request, 0)
      local policy, reason = family.policy(description, request.policy, problem, request.device)
      if not policy then
        return nil, reason
      end
      local variant = description.variants[policy.variant]
      local geometry = family.geometry(variant, policy, problem, request.device)
      local names = { problem = problem, device = request.device, policy = policy, geometry = geometry }
      return work(description, variant, setmetatable(names, { __index = policy }), "wt_" .. request.family)
    end
  end

  -- The source, and the steps with the counts that checks need.
  generator.kernel = for_policy(function(description, variant, names, kernel)
    local geometry = names.geometry
    local list, scratch = steps.of(geometry, kernel, names.device)
    local schedule = steps.compile(list, scratch, names.problem)
    schedule.threads, schedule.tile_items = geometry.threads, geometry.tile_items
    schedule.grid_items = steps.grid_items(geometry, names.device)
    return description.expand and description.expand(variant, names) or expand(variant.template, names), schedule
  end)

  generator.steps = for_policy(function(_, _, names, kernel)
    return steps.show((steps.of(names.geometry, kernel, names.device)))
  end)

  function generator.check(request)
    local description, problem = open(request, request.size_class)
    local policy, text = family.policy(description, request.policy, problem, request.device)
    return policy and text, text
  end

  function generator.default(request)
    local description, problem = open(request, request.size_class)
    local policy = description.default(problem, request.device)
    return family.complete_policy(policy, family.space(description.variants[policy.variant], problem, request.device))
  end

  ---@param lines string[]
  ---@return string
  local function end_each(lines)
    lines[#lines + 1] = ""
    return table.concat(lines, "\n")
  end

  -- A search asks about each size class of one problem in turn.
  local listed_for, candidates = "", {}

  function generator.space(request)
    local description, problem = open(request, request.size_class)
    local device = request.device
    local subject =
      { request.family, request.problem, device.arch, device.sm_count, device.shared_bytes, device.l2_bytes }
    if table.concat(subject, " ") ~= listed_for then
      candidates = family.candidates(description, problem, device)
      listed_for = table.concat(subject, " ")
    end
    return end_each(family.policies(description, problem, device, candidates))
  end

  function generator.unlisted(request)
    local description, problem = open(request, request.size_class)
    local lines, _, spaces = {}, family.spaces(description, problem, request.device)
    for _, name in ipairs(record.sorted_names(spaces)) do
      for _, parameter in ipairs(record.sorted_names(spaces[name])) do
        for _, value in ipairs(spaces[name][parameter]) do
          lines[#lines + 1] = ("%s %s %s"):format(name, parameter, value)
        end
      end
    end
    return end_each(lines)
  end

  function generator.distance(request)
    local description, problem = open(request, request.size_class)
    local other = family.problem(description, request.other, request.size_class, {})
    if description.distance then
      return tostring(description.distance(problem, other) or -1)
    end
    return description.likeness(problem) == description.likeness(other) and "0" or "-1"
  end

  -- Makes this state serve its folder's family, and from then on gives each error its file and line.
  function generator.load()
    local checks, files = require("gen.folder.checks"), {}
    local function library(path)
      return embedded("templates/" .. path)
    end
    local described
    loaded, described = checks.locating(files, require("gen.folder.folder").load, read, library, files, framed)
    for name, entry in pairs(generator) do
      generator[name] = function(request)
        return checks.locating(files, entry, request)
      end
    end
    return described
  end

  return generator
end
