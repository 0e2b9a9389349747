-- What a family's description holds, and the rules that every family shares: which policies are in its space, and what
-- a geometry leaves out. The built-in ones are in gen/families/, and gen/folder/ makes one from a user's folder.

local blocks = require("gen.blocks")
local operators = require("gen.operators")
local record = require("gen.record")
local types = require("gen.types")

---@class Device
---@field arch integer 90 for sm_90
---@field sm_count integer
---@field shared_bytes integer the most that one block may have
---@field l2_bytes integer

-- The fields of a problem's text, of which those that are 0 are absent, and what follows from them.
---@class Problem
---@field size_class integer it has up to 2^size_class items; 0 for any size
---@field fields table<string, Word> as the text has them
---@field texts table<string, string> the user's own code
---@field item Type from `type`, and for a struct `bytes`
---@field result Type from `out`, and for a struct `out_bytes`
---@field is_bulky? boolean the items are so large that shared memory holds only a few warps' parts
---@field operator Operator from `op`
---@field pack Pack from `item`, `align` and `rows`
---@field [string] any

---@class Policy
---@field variant string
---@field [string] any

-- Each parameter's values. A policy that leaves a parameter out has its `default`, or else its first value, so a new
-- parameter voids no stored policy.
---@alias Space table<string, Word[]|{ default: Word? }>
---@alias Linear { fixed?: Amount, per_block?: integer, per_tile?: integer }

-- A launch has `items / tile_items` tiles, rounded up and at least one, and `blocks_per_tile` blocks for each, within
-- the limits below. A kernel must be right for any grid within them. A variant of several kernels lists its `steps`.
---@class Geometry
---@field threads integer
---@field tile_items integer
---@field steps? Step[] in place of the one launch
---@field arguments? (Passed|Buffer|Amount)[] of the one launch, in place of the call's struct alone
---@field blocks? fun(tiles: Amount, units: Amount): Amount in place of `blocks_per_tile` for each tile
---@field blocks_per_tile? integer the grid is always a multiple of this, and of `cluster`
---@field blocks_per_sm? integer at most so many blocks for each SM, and no more than can be resident; none for no limit
---@field max_blocks? integer
---@field min_blocks? integer the compiler may use all the registers that leave room for so many blocks on an SM
---@field cluster? integer blocks in a cluster
---@field dependent? boolean the kernel calls enter_kernel(); by default true from sm_90
---@field clear_outputs? boolean a step zeroes the outputs that the call lists, before the launch
---@field shared_bytes? integer dynamic shared memory
---@field zeroed? Linear bytes of each region of scratch_args
---@field tagged? Linear
---@field plain? Linear

-- In the built-in families, `suits` holds what won on Hopper. A search tries those policies first and the others later.
-- Defaults, and policies that are borrowed from another size, problem or device, keep to it.
---@class Variant
---@field template string
---@field is_plain? boolean the template is plain CUDA, which gets its parameters as macros
---@field hidden? boolean it runs only when a policy names it: a reference
---@field space Space|fun(problem: Problem, device: Device): Space
---@field geometry fun(policy: Policy, problem: Problem, device: Device): Geometry the same for every size class
---@field applies? fun(problem: Problem, device: Device): boolean whether it gives right results for the problem
---@field fits? fun(policy: Policy, problem: Problem, device: Device): boolean whether the parameters go together
---@field suits? fun(policy: Policy, problem: Problem, device: Device): boolean whether it is likely to win at the size

---@class Family
---@field variants table<string, Variant>
---@field default fun(problem: Problem, device: Device): Policy
---@field likeness? fun(problem: Problem): string problems with the same likeness borrow each other's policies
---@field distance? fun(problem: Problem, other: Problem): integer? or else: how far another is, if it can lend at all
---@field expand? fun(variant: Variant, names: table<string, any>): string makes the source, in place of templates/
---@field most_listed? integer a variant whose values make more combinations is searched without being listed
---@field has_own_fields? boolean `type`, `out` and `op` mean nothing special among its problems' fields
---@field complete? fun(problem: Problem) adds what the family derives from a problem's fields

local family = {}

---@param description Family
---@param text string
---@param size_class integer
---@param texts table<string, string>
---@return Problem
function family.problem(description, text, size_class, texts)
  local fields, word = record.parse(text)
  if not fields then
    error(("a problem cannot have the field '%s'"):format(word), 0)
  end
  ---@type table<string, any>
  local problem = { fields = fields, size_class = size_class, texts = texts }
  for name, value in pairs(description.has_own_fields and {} or fields) do
    problem[name] = value
  end
  if problem.type then
    problem.item = types.named(problem.type, problem.bytes)
    problem.result = problem.out and types.named(problem.out, problem.out_bytes) or problem.item
  end
  problem.is_bulky = problem.type and problem.item.size > blocks.most_register_bytes
  if problem.op then
    problem.operator = operators.of(problem)
  end
  if description.complete then
    description.complete(problem)
  end
  problem.pack = problem.item and blocks.pack(problem)
  return problem
end

---@param variant Variant
---@param problem Problem
---@param device Device
---@return Space
function family.space(variant, problem, device)
  local space = variant.space
  return type(space) == "function" and space(problem, device) or space --[[@as Space]]
end

---@param variant Variant
---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
function family.geometry(variant, policy, problem, device)
  local geometry = variant.geometry(policy, problem, device)
  if geometry.dependent == nil then
    geometry.dependent = device.arch >= 90
  end
  -- The compiler must leave an SM the registers for half a cluster, as fits_two_sms assumes.
  local on_each = math.min((geometry.cluster or 1) // 2, 1024 // geometry.threads)
  if on_each > (geometry.min_blocks or 1) then
    geometry.min_blocks = on_each
  end
  return geometry
end

-- A cluster needs neighbouring SMs, and a GPU that other kernels have nearly filled seldom has more than two of those
-- free. So no search or default chooses a cluster that needs more, though a stored or pinned policy may have one.
---@param geometry Geometry
---@param device Device
---@return boolean
local function fits_two_sms(geometry, device)
  local on_each = (geometry.cluster or 1) // 2
  return on_each <= 1
    or on_each * geometry.threads <= 1024 and on_each * ((geometry.shared_bytes or 0) + 4096) <= device.shared_bytes
end

-- Why the device cannot run a geometry, if it cannot.
---@param geometry Geometry
---@param device Device
---@return string?
local function excess(geometry, device)
  if (geometry.shared_bytes or 0) > device.shared_bytes then
    return "it needs more shared memory than the device has"
  end
  return geometry.threads > 1024 and "a block may have 1024 threads at most" or nil
end

---@param variant Variant
---@param policy Policy
---@param problem Problem
---@param device Device
---@return boolean
local function is_suited(variant, policy, problem, device)
  return problem.size_class == 0 or not variant.suits or variant.suits(policy, problem, device)
end

-- Why parameters that are each in the space cannot be used, if they cannot; and otherwise their geometry.
---@param variant Variant
---@param policy Policy
---@param problem Problem
---@param device Device
---@return string?, Geometry?
local function objection(variant, policy, problem, device)
  if variant.fits and not variant.fits(policy, problem, device) then
    return "its parameters do not go together for this problem and device"
  end
  local geometry = variant.geometry(policy, problem, device)
  local reason = excess(geometry, device)
  if reason or not is_suited(variant, policy, problem, device) then
    return reason or "it is not meant for this size"
  end
  return nil, geometry
end

-- Whether a search or a default may choose parameters that are each in the space.
---@param variant Variant
---@param policy Policy
---@param problem Problem
---@param device Device
---@return boolean
local function may_be_chosen(variant, policy, problem, device)
  local _, geometry = objection(variant, policy, problem, device)
  return geometry ~= nil and fits_two_sms(geometry, device)
end

---@param values Word[]
---@param wanted Word?
---@return boolean
local function contains(values, wanted)
  for _, value in ipairs(values) do
    if value == wanted then
      return true
    end
  end
  return false
end

-- Whether a policy that has all the variant's parameters, and maybe more, is in its space.
---@param variant Variant
---@param policy Policy
---@param problem Problem
---@param device Device
---@return boolean
function family.admits(variant, policy, problem, device)
  for parameter, values in pairs(family.space(variant, problem, device)) do
    if not contains(values, policy[parameter]) then
      return false
    end
  end
  return (not variant.applies or variant.applies(problem, device)) and may_be_chosen(variant, policy, problem, device)
end

-- Gives the parameters that a policy lacks their defaults, and then its whole text.
---@param policy Policy
---@param space Space
---@return string
function family.complete_policy(policy, space)
  for parameter, values in pairs(space) do
    policy[parameter] = policy[parameter] or values.default or values[1]
  end
  return record.format_policy(policy, record.sorted_names(space))
end

-- Reads a policy's text and holds it to the family's space. Gives nil and the reason for one that is outside it.
---@param description { variants: table<string, Variant> }
---@param text string
---@param problem Problem
---@param device Device
---@return Policy?, string # the whole text, or the reason
function family.policy(description, text, problem, device)
  local name, rest = text:match("^%s*(%S*)(.*)$")
  local variant = description.variants[name]
  if not variant then
    return nil, ("the variants are %s"):format(table.concat(record.sorted_names(description.variants), ", "))
  elseif variant.applies and not variant.applies(problem, device) then
    return nil, "its variant does not apply to this problem and device"
  end

  local policy, word = record.parse(rest)
  if not policy then
    return nil, ("'%s' is not a new name=value"):format(word)
  end
  local space = family.space(variant, problem, device)
  for _, parameter in ipairs(record.sorted_names(policy)) do
    if not space[parameter] then
      return nil, ("its variant has no parameter %s"):format(parameter)
    end
  end
  policy.variant = name
  local whole = family.complete_policy(policy, space)
  for _, parameter in ipairs(record.sorted_names(space)) do
    if not contains(space[parameter], policy[parameter]) then
      return nil, ("%s must be one of %s"):format(parameter, table.concat(space[parameter], ", "))
    end
  end

  local reason = objection(variant, policy, problem, device)
  return not reason and policy or nil, reason or whole
end

-- The spaces of the variants that a search may use, by their names: those to list, and those too large for that.
---@param description Family
---@param problem Problem
---@param device Device
---@return table<string, Space>, table<string, Space>
function family.spaces(description, problem, device)
  local listed, unlisted = {}, {}
  for name, variant in pairs(description.variants) do
    if not variant.hidden and (not variant.applies or variant.applies(problem, device)) then
      local space, combinations = family.space(variant, problem, device), 1.0
      for _, values in pairs(space) do
        combinations = combinations * #values
      end
      local spaces = combinations > (description.most_listed or math.huge) and unlisted or listed
      spaces[name] = space
    end
  end
  return listed, unlisted
end

-- A policy whose parameters go together. Its `text` is false if its geometry rules it out, and nil until that is known.
---@alias Candidate { policy: Policy, parameters: string[], text: string|false|nil }

-- The candidates of the listed spaces, in a fixed order. They are the same for every size class.
---@param description Family
---@param problem Problem
---@param device Device
---@return Candidate[]
function family.candidates(description, problem, device)
  local candidates, spaces = {}, family.spaces(description, problem, device)
  for _, name in ipairs(record.sorted_names(spaces)) do
    local fits, space = description.variants[name].fits, spaces[name]
    local parameters = record.sorted_names(space)
    ---@type Policy
    local policy = { variant = name }

    ---@param depth integer
    local function choose(depth)
      if depth <= #parameters then
        for _, value in ipairs(space[parameters[depth]]) do
          policy[parameters[depth]] = value
          choose(depth + 1)
        end
      elseif not fits or fits(policy, problem, device) then
        local copy = {}
        for parameter, value in pairs(policy) do
          copy[parameter] = value
        end
        candidates[#candidates + 1] = { policy = copy, parameters = parameters }
      end
    end
    choose(1)
  end
  return candidates
end

-- The text of every policy that a search may choose first for the size class. Geometries are slow to work out, so
-- a caller that asks about several size classes passes the same `candidates` each time.
---@param description Family
---@param problem Problem
---@param device Device
---@param candidates? Candidate[]
---@return string[]
function family.policies(description, problem, device, candidates)
  local texts = {}
  for _, candidate in ipairs(candidates or family.candidates(description, problem, device)) do
    local policy = candidate.policy
    local variant = description.variants[policy.variant]
    if candidate.text ~= false and is_suited(variant, policy, problem, device) then
      if not candidate.text then
        local geometry = variant.geometry(policy, problem, device)
        local runs = not excess(geometry, device) and fits_two_sms(geometry, device)
        candidate.text = runs and record.format_policy(policy, candidate.parameters)
      end
      texts[#texts + 1] = candidate.text or nil
    end
  end
  return texts
end

return family
