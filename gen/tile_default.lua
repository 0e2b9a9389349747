-- The rule that picks one of gen/tiles.lua's variants for a problem that nobody tuned. Its thresholds were measured on
-- Hopper: on the whole of an H200, on shares of 16 and 48 SMs, and with only the instructions of sm_75.

local family = require("gen.family")
local shares = require("gen.shares")

-- A family's habits are what it tells the rule about its own parameters.
---@class TileHabits
---@field lengths integer[] the values of `vectors`, rising
---@field own? table<string, Word> its other parameters
---@field heavy? boolean a part is much work for its bytes, so parts are short and their blocks independent

-- The rule takes the first of these that holds the input, with the shortest runs that will do. `waves` is the most
-- tiles for each SM. A small share of a GPU may have no room for a cluster of 16.
local BOUNDED = {
  { variant = "cluster", blocks = 1, warps = 2, longest = 1 },
  { variant = "cluster", blocks = 1, warps = 4, longest = 1 },
  { variant = "cluster", blocks = 1, warps = 8, longest = 3 },
  { variant = "cluster", blocks = 8, warps = 4, longest = 1 },
  { variant = "cluster", blocks = 8, warps = 8, longest = 3 },
  { variant = "cluster", blocks = 16, warps = 4, longest = 9, least_sms = 64 },
  { variant = "cluster", blocks = 8, warps = 8, longest = 5 },
  { variant = "tree", warps = 4, radix = 32, longest = 3, waves = 0.25 },
  { variant = "tree", warps = 4, radix = 128, longest = 5, waves = 1 },
  { variant = "tree", warps = 8, radix = 128, longest = 9, waves = 1 },
  { variant = "tree", warps = 8, radix = 256, longest = 9, waves = 2, least_sms = 64 },
  { variant = "tree", warps = 8, radix = 32, longest = 9, waves = 2 },
  { variant = "tree", warps = 8, radix = 128, longest = 1, waves = 4 },
}

local WIDE_TREE = { variant = "tree", warps = { 8 }, radix = 32 }

-- For a share of a GPU, which has only some of its SMs.
local FOR_A_SHARE = {
  { variant = "lookback", warps = { 8 }, load = "bulk" },
  { variant = "tree", warps = { 4 }, radix = 32, load = "bulk", shortest = 7 },
  { variant = "tree", warps = { 8 }, radix = 128, load = "bulk" },
}

-- Before sm_80 a warp waits for its copies, which costs `rounds` its lead. Prefetches hide that wait, if L2 has room.
local PREFETCHING_TREE = { variant = "tree", warps = { 8, 4 }, radix = 32, prefetch_mib = 3, longest = 5 }
local PREFETCHING_L2_BYTES = 12 << 20

-- For an input that none of BOUNDED holds, the rule takes the first of these that is admitted, with its largest tile.
local UNBOUNDED = {
  { variant = "rounds", warps = { 12, 10, 8, 16 }, ahead = 2, blocks = 256 },
  { variant = "rounds", warps = { 8, 4, 2 }, ahead = 1, blocks = 128 },
  WIDE_TREE,
  { variant = "tree", warps = { 4 }, radix = 32 },
}

---@param shape table<string, any>
---@param warps integer
---@param vectors integer
---@param habits TileHabits
---@param device Device
---@return Policy
local function policy_of(shape, warps, vectors, habits, device)
  local load = device.arch >= 90 and shape.variant == "rounds" and "bulk" or "vectors"
  ---@type Policy
  local policy = { variant = "", load = load, store = "vectors", scan = "shuffles", prefetch_mib = 0 }
  for _, given in ipairs({ shape, habits.own or {}, { warps = warps, vectors = vectors } }) do
    for name, value in pairs(given) do
      policy[name] = value
    end
  end
  return policy
end

---@param variants table<string, Variant>
---@param habits TileHabits
---@param problem Problem
---@param device Device
---@return Policy?
local function first_bounded(variants, habits, problem, device)
  for _, shape in ipairs(BOUNDED) do
    local variant, most_tiles = variants[shape.variant], shape.blocks or shape.waves * device.sm_count
    for _, vectors in ipairs(habits.lengths) do
      local policy = policy_of(shape, shape.warps, vectors, habits, device)
      local is_short = vectors == habits.lengths[1] or not habits.heavy and vectors <= shape.longest
      local most_items = is_short and most_tiles * variant.geometry(policy, problem, device).tile_items or 0
      local holds = 1 << problem.size_class <= most_items and device.sm_count >= (shape.least_sms or 0)
      if holds and family.admits(variant, policy, problem, device) then
        return policy
      end
    end
  end
end

-- A tile of which an SM would get fewer than three counts for nothing, since the last wave may be nearly empty.
---@param variant Variant
---@param shape table<string, any>
---@param habits TileHabits
---@param problem Problem
---@param device Device
---@return Policy?
local function largest_tile(variant, shape, habits, problem, device)
  local best, best_items = nil, -1
  for _, warps in ipairs(shape.warps) do
    for _, vectors in ipairs(habits.lengths) do
      local policy = policy_of(shape, warps, vectors, habits, device)
      local items = variant.geometry(policy, problem, device).tile_items
      items = 3 * device.sm_count * items <= 1 << problem.size_class and items or 0
      local is_meant = vectors >= (shape.shortest or 1) and vectors <= (shape.longest or vectors)
      if is_meant and items > best_items and family.admits(variant, policy, problem, device) then
        best, best_items = policy, items
      end
    end
  end
  return best
end

-- A part of large structs takes up to 32 KiB, so a block has the warps that fit. Every device has room for one.
---@param tree Variant
---@param habits TileHabits
---@param problem Problem
---@param device Device
---@return Policy
local function for_bulky(tree, habits, problem, device)
  local policy = policy_of(WIDE_TREE, 4, habits.lengths[1], habits, device)
  while policy.warps > 1 and not family.admits(tree, policy, problem, device) do
    policy.warps = policy.warps // 2
  end
  return policy
end

-- The last resort is right at any size, though it may not suit this one.
---@param variants table<string, Variant>
---@param habits TileHabits
---@param problem Problem
---@param device Device
---@return Policy
return function(variants, habits, problem, device)
  if problem.is_bulky then
    return for_bulky(variants.tree, habits, problem, device)
  end
  local policy = first_bounded(variants, habits, problem, device)
  -- Rounds leave a share's SMs idle.
  for _, shape in ipairs(device.arch >= 90 and shares.is_share(device) and FOR_A_SHARE or {}) do
    policy = policy or largest_tile(variants[shape.variant], shape, habits, problem, device)
  end
  if not policy and device.arch < 80 then
    local prefetches = device.l2_bytes >= PREFETCHING_L2_BYTES
    policy = prefetches and largest_tile(variants.tree, PREFETCHING_TREE, habits, problem, device)
      or largest_tile(variants.tree, WIDE_TREE, habits, problem, device)
  end
  for _, shape in ipairs(UNBOUNDED) do
    if not policy and not (habits.heavy and shape.variant == "rounds") then
      policy = largest_tile(variants[shape.variant], shape, habits, problem, device)
    end
  end
  return policy or policy_of(UNBOUNDED[#UNBOUNDED], 4, habits.lengths[1], habits, device)
end
