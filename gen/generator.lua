-- The generator's entry points, which runtime/plan/generator.c calls. Each gives nil and a reason for a bad policy,
-- and raises an error for anything else.

local expander = require("gen.expander")
local family = require("gen.family")
local record = require("gen.record")

---@class Request
---@field family string
---@field problem string
---@field size_class integer
---@field texts table<string, string>
---@field device Device
---@field policy string

---@param request Request
---@param size_class integer
---@return Family, Problem
local function open(request, size_class)
  ---@type Family
  local description = require("gen.families." .. request.family)
  return description, family.problem(description, request.problem, size_class, request.texts)
end

-- `find` gives a compiled template, by its path in the project.
---@param find fun(path: string): function
---@return table<string, fun(request: Request): string?, any>
return function(find)
  local generator = {}
  local expand = expander.new(function(path)
    return find("templates/" .. path)
  end)

  -- The source and the geometry. The template sees `problem`, `device`, `policy` and each parameter by its own name.
  function generator.kernel(request)
    local description, problem = open(request, 0)
    local policy, reason = family.policy(description, request.policy, problem, request.device)
    if not policy then
      return nil, reason
    end
    local variant = description.variants[policy.variant]
    local geometry = family.geometry(variant, policy, problem, request.device)
    local names = { problem = problem, device = request.device, policy = policy, geometry = geometry }
    return expand(variant.template, setmetatable(names, { __index = policy })), geometry
  end

  function generator.check(request)
    local description, problem = open(request, request.size_class)
    local policy, reason = family.policy(description, request.policy, problem, request.device)
    return policy and request.policy, reason
  end

  function generator.default(request)
    local description, problem = open(request, request.size_class)
    local policy = description.default(problem, request.device)
    local space = family.space(description.variants[policy.variant], problem, request.device)
    return record.format_policy(policy, record.sorted_names(space))
  end

  function generator.space(request)
    local description, problem = open(request, request.size_class)
    local texts = family.policies(description, problem, request.device)
    texts[#texts + 1] = ""
    return table.concat(texts, "\n")
  end

  function generator.likeness(request)
    local description, problem = open(request, 0)
    return description.likeness(problem)
  end

  return generator
end
