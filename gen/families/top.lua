-- Top-k, and the items at some ranks.

local formula = require("gen.formula")
local steps = require("gen.steps")

local WARP_ROW, LONGEST_ROW = 1024, 1 << 20 -- classes of a row's length
local MOST_WARP_KEPT = 128
local MOST_GRID = 1 << 30
local MOST_SCRATCH = 4 << 20 -- a larger pyramid is a buffer, which costs the host an allocation

---@param number integer
---@return integer
local function power_of_two_from(number)
  local power = 1
  while power < number do
    power = 2 * power
  end
  return power
end

---@param number integer
---@param least integer
---@param most integer
---@return integer
local function clamp(number, least, most)
  return math.max(least, math.min(number, most))
end

---@param problem Problem
---@return integer position, integer entry
local function bytes_of(problem)
  return problem.wide and 8 or 4, (problem.wide or problem.item.size == 8) and 16 or 8
end

-- How many entries a warp lists, and the bytes of a block's lists.
---@param policy Policy
---@param problem Problem
---@param most integer
---@return integer, integer
local function warp_lists(policy, problem, most)
  local list = problem.ranks and 0 or clamp(2 * problem.kept, 32, most)
  return list, policy.threads // 32 * list * select(2, bytes_of(problem))
end

-- What `pyramid` and `passes` share: see templates/top/tasks.cu and finish.cu.
---@class TaskShape
---@field tile_items integer the least that is worth a part
---@field list integer
---@field bin_bits integer
---@field spare_list? boolean
---@field buffer? Buffer
---@field giant_zeroed integer bytes for each giant
---@field giant_plain integer

---@param policy Policy
---@param problem Problem
---@param device Device
---@param shape TaskShape
---@return table
local function task_geometry(policy, problem, device, shape)
  local threads, position, entry = policy.threads, bytes_of(problem)
  local bins, lane_items = 4 << shape.bin_bits, 8
  local network = shape.list > 128 and threads * power_of_two_from(-(-shape.list // threads)) * entry or 0
  local room = math.max(bins + shape.list * (shape.list > 128 and entry or position), 128 * entry, network)
  local warp_list, warp_bytes = warp_lists(policy, problem, 64)
  local shared_bytes = math.max(shape.list * position + room, problem.by == "offsets" and warp_bytes or 0)

  -- With 64-bit positions there are enough parts that none overflows a bin of 32 bits.
  local most_parts = math.max(policy.blocks_per_sm * device.sm_count, problem.wide and 1024 or 1)
  local units, tiles = formula.max(steps.units, 1), steps.items // shape.tile_items
  local buffer, block_segments, claim_bytes = shape.buffer or { name = "none", bytes = 0 }, threads // 8, 0
  local list, giants = {}, formula.min(units, most_parts // 2)

  ---@param blocks Amount
  ---@param ... Amount
  local function launch(blocks, ...)
    list[#list + 1] = {
      kernel = "wt_top",
      grid = { blocks },
      block = { threads },
      arguments = { steps.struct, buffer, ... },
      shared_bytes = shared_bytes,
      dependent = device.arch >= 90,
    }
  end

  if problem.by == "offsets" then
    local giant_blocks = formula.min(tiles, most_parts) * formula.min(formula.min(tiles, most_parts) // 2, 1)
    local least = formula.min(steps.units, 4 * device.sm_count)
    launch(formula.max(formula.ceil_div(steps.units, block_segments), least), giant_blocks, 0)
    if most_parts > 1 then
      launch(giant_blocks * formula.min(steps.units, 1), giant_blocks, 1)
    end
    giants, claim_bytes = giant_blocks // 2, 16 * (most_parts + 1)
  else
    launch(formula.min(steps.units * formula.max(formula.min(tiles, most_parts) // units, 1), MOST_GRID))
  end
  return {
    threads = threads,
    tile_items = shape.tile_items,
    blocks_per_sm = policy.blocks_per_sm,
    min_blocks = math.max(1024 // threads, 1),
    shared_bytes = shared_bytes + 6144, -- the rest is static
    steps = list,
    zeroed = most_parts > 1 and { fixed = claim_bytes + giants * shape.giant_zeroed } or nil,
    plain = most_parts > 1 and { fixed = giants * shape.giant_plain } or nil,
    batch = problem.item.size == 1 and 2 or 4,
    list = shape.list,
    bin_bits = shape.bin_bits,
    giant_zeroed = shape.giant_zeroed,
    giant_plain = shape.giant_plain,
    lane_items = lane_items,
    warp_list = warp_list,
    block_segments = block_segments,
    claim_bytes = claim_bytes,
  }
end

-- Whether a block for each segment is right, and could be quick.
---@param policy Policy
---@param problem Problem
---@return boolean
local function may_stay_whole(policy, problem)
  return policy.blocks_per_sm > 0 or not problem.wide
end

---@param policy Policy
---@param problem Problem
---@return boolean
local function parts_suit(policy, problem)
  local longest = math.min(problem.row or 1 << 40, 1 << problem.size_class)
  if policy.blocks_per_sm == 0 then
    return longest <= (problem.row and 1 << 18 or 1 << 16)
  end
  return longest > 4096
end

---@type table<string, Variant>
local variants = {}

variants.warps = {
  template = "top/warps.cu",
  space = { threads = { 64, 128, 256, 512 }, turns = { 1, 2, 4, 8 } },
  applies = function(problem)
    return problem.row and problem.row <= WARP_ROW and (problem.kept or 0) <= MOST_WARP_KEPT
  end,
  geometry = function(policy, problem)
    local list, shared_bytes = warp_lists(policy, problem, MOST_WARP_KEPT)
    local rows = policy.threads // 32 * policy.turns
    return {
      threads = policy.threads,
      tile_items = rows * problem.row,
      blocks = function(_, units)
        return formula.ceil_div(units, rows)
      end,
      max_blocks = MOST_GRID,
      shared_bytes = shared_bytes,
      lane_items = problem.row // 32,
      warp_list = list,
    }
  end,
}

variants.pyramid = {
  template = "top/pyramid.cu",
  space = {
    threads = { 128, 256, 512, 1024 },
    blocks_per_sm = { 0, 1, 2, 4 },
    vectors = { 1, 2, 4, 8 }, -- that a thread loads at once
    leaf = { 4, 8, 16, 32, 64, 128, 256 }, -- vectors under a node of the first level,
    fan = { 4, 8, 32 }, -- at most under one of the others,
    top = { 256, 1024, 2048, 4096, 8192 }, -- and at most in the top level
  },
  applies = function(problem)
    return problem.kept ~= nil
  end,
  fits = function(policy, problem)
    return policy.leaf <= 32 * policy.vectors and problem.kept <= 4 * policy.threads and may_stay_whole(policy, problem)
  end,
  suits = function(policy, problem)
    local pack = 16 // problem.item.size
    local vectors = math.min(problem.row or 1 << 40, 1 << problem.size_class) // pack
    if vectors <= policy.top then
      return policy.blocks_per_sm == 0
        and policy.top < 2 * math.max(vectors, 256)
        and policy.leaf == 32
        and policy.vectors == 1
        and policy.fan == 32
    end
    -- The descent reads `kept` leaves, and the blocks' shares are whole nodes of the top.
    return parts_suit(policy, problem)
      and policy.leaf * problem.kept <= clamp(vectors // 2, 4 * problem.kept, 1 << 15)
      and policy.top * pack >= 2 * problem.kept
      and (problem.size_class < 24 or policy.vectors > 1)
      and (policy.fan == 32 or vectors // policy.leaf > policy.fan * pack * policy.top * pack)
  end,
  geometry = function(policy, problem, device)
    local pack = 16 // problem.item.size
    local is_flat = problem.row and problem.row < LONGEST_ROW and problem.row <= policy.top * pack
    local bytes = is_flat and 0 or 16 * (steps.items // (policy.leaf * pack * pack // 2) + 2)
    local is_buffer = formula.min(bytes // MOST_SCRATCH, 1)
    local geometry = task_geometry(policy, problem, device, {
      tile_items = policy.threads * policy.vectors * pack,
      list = math.max(problem.kept * 3 // 2, 128),
      bin_bits = problem.kept > 128 and 11 or 10,
      buffer = { name = "nodes", bytes = bytes * is_buffer },
      giant_zeroed = 4,
      giant_plain = 0,
    })
    geometry.plain = { fixed = bytes - bytes * is_buffer }
    geometry.column_packs = clamp(4 * problem.kept // (policy.threads * pack), 1, geometry.batch)
    return geometry
  end,
}

variants.passes = {
  template = "top/passes.cu",
  space = { threads = { 128, 256, 512, 1024 }, blocks_per_sm = { 0, 1, 2, 4 }, bin_bits = { 10, 11, 12, 13 } },
  applies = function(problem)
    return problem.ranks ~= nil
  end,
  fits = function(policy, problem)
    return 1 << policy.bin_bits <= 16 * policy.threads and may_stay_whole(policy, problem)
  end,
  suits = parts_suit,
  geometry = function(policy, problem, device)
    local position, list = bytes_of(problem), math.min(4 * policy.threads, 2048)
    return task_geometry(policy, problem, device, {
      tile_items = policy.threads * 16,
      list = list,
      bin_bits = policy.bin_bits,
      giant_zeroed = (position << policy.bin_bits) + 16 * problem.ranks + 48,
      giant_plain = list * position + 64 * problem.ranks,
    })
  end,
}

---@param problem Problem
---@return Policy
local function default(problem)
  local size_class = problem.size_class > 0 and problem.size_class or 24
  if variants.warps.applies(problem) then
    return { variant = "warps", threads = 128, turns = size_class > 22 and 4 or 1 }
  end
  local pack = 16 // problem.item.size
  local longest = math.min(problem.row or 1 << 40, 1 << size_class)
  local vectors = longest // pack
  if problem.ranks then
    local is_short = longest <= 1 << 14 and not problem.wide
    return {
      variant = "passes",
      threads = longest <= 4096 and 256 or 512,
      blocks_per_sm = is_short and 0 or 2,
      bin_bits = is_short and 11 or 12,
    }
  end
  local threads = problem.kept > 128 and 1024 or longest <= 4096 and 256 or 512
  if vectors <= 4096 and not problem.wide then
    local top = vectors <= 256 and 256 or math.max(vectors, 1024)
    return { variant = "pyramid", threads = threads, blocks_per_sm = 0, vectors = 1, leaf = 32, fan = 32, top = top }
  end
  local leaf = clamp(
    power_of_two_from(vectors // (problem.kept > 128 and 1 << 16 or 2048)),
    problem.kept > 128 and 4 or 16,
    problem.kept > 128 and 16 or 128
  )
  return {
    variant = "pyramid",
    threads = threads,
    blocks_per_sm = 1024 // threads,
    vectors = size_class <= 18 and 1 or 4,
    leaf = leaf,
    fan = problem.kept > 128 and 8 or 32,
    top = 2048,
  }
end

---@type Family
return {
  variants = variants,
  default = default,

  likeness = function(problem)
    return ("%d %s %s %s %s"):format(problem.item.size, problem.by, problem.row, problem.kept, problem.ranks)
  end,
}
