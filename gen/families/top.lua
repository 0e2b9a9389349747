-- Top-k, and the items at some ranks.

local formula = require("gen.formula")
local shares = require("gen.shares")
local steps = require("gen.steps")

local TEAM_ROW, WARP_ROW, LONGEST_ROW = 256, 1024, 1 << 20 -- classes of a row's length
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
  local list = problem.ranks and 0 or clamp(2 * (problem.kept or most), 32, most)
  return list, policy.threads // 32 * list * select(2, bytes_of(problem))
end

-- What `pyramid` and `passes` share: see templates/top/tasks.cu and finish.cu.
---@class TaskShape
---@field tile_items integer the least that is worth a part
---@field batch integer vectors that a thread loads at once
---@field list integer positions that a block can sort
---@field bin_bits integer
---@field buffer? Buffer
---@field leaves_bytes? integer of shared memory, for templates/top/leaves.cu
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
  local static_bytes = 2048 + (problem.by == "offsets" and 8 * threads or 0) + (shape.leaves_bytes or 0) -- at most

  -- With 64-bit positions there are enough parts that none overflows a bin of 32 bits.
  local most_parts = math.max(policy.blocks_per_sm * device.sm_count, problem.wide and 1024 or 1)
  local units, tiles = formula.max(steps.units, 1), formula.ceil_div(steps.items, shape.tile_items)
  local buffer, block_segments, claim_bytes = shape.buffer or { name = "none", bytes = 0 }, threads // 8, 0
  local list, giants = {}, formula.min(units, most_parts // 2)

  ---@param grid Amount[]
  ---@param ... Amount
  local function launch(grid, ...)
    local arguments = { buffer, ... }
    arguments[#arguments + 1] = steps.struct
    list[#list + 1] = {
      kernel = "wt_top",
      grid = grid,
      block = { threads },
      arguments = arguments,
      shared_bytes = shared_bytes,
      dependent = device.arch >= 90,
    }
  end

  if problem.by == "offsets" then
    local giant_blocks = formula.min(tiles, most_parts) * formula.min(formula.min(tiles, most_parts) // 2, 1)
    local least = formula.min(steps.units, 4 * device.sm_count)
    launch({ formula.max(formula.ceil_div(steps.units, block_segments), least) }, giant_blocks, 0)
    if most_parts > 1 then
      launch({ giant_blocks * formula.min(steps.units, 1) }, giant_blocks, 1)
    end
    giants, claim_bytes = giant_blocks // 2, 16 * (most_parts + 1)
  else
    local parts = formula.max(formula.min(formula.ceil_div(tiles, units), most_parts // units), 1)
    launch({ formula.min(steps.units, MOST_GRID), parts })
  end
  return {
    threads = threads,
    tile_items = shape.tile_items,
    blocks_per_sm = policy.blocks_per_sm,
    min_blocks = clamp(problem.by and policy.blocks_per_sm == 0 and 8 or policy.blocks_per_sm, 1, 1024 // threads),
    shared_bytes = shared_bytes + static_bytes,
    steps = list,
    zeroed = most_parts > 1 and { fixed = claim_bytes + giants * shape.giant_zeroed } or nil,
    plain = most_parts > 1 and { fixed = giants * shape.giant_plain } or nil,
    leaves_bytes = shape.leaves_bytes,
    batch = shape.batch,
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

-- The most items that a segment of the problem has, and about how many segments there are.
---@param problem Problem
---@return integer, integer
local function usual_shape(problem)
  local items = 1 << (problem.size_class > 0 and problem.size_class or 24)
  local longest = math.min(problem.row ~= LONGEST_ROW and problem.row or items, items)
  return longest, items // math.min(problem.row or items, items)
end

-- A block counts in 32 bits, so it cannot be left alone with a longer segment.
---@param policy Policy
---@param problem Problem
---@return boolean
local function parts_fit(policy, problem)
  return policy.blocks_per_sm > 0 or not problem.wide
end

-- A block for each segment suits segments that are short, or many.
---@param policy Policy
---@param problem Problem
---@return boolean
local function parts_suit(policy, problem)
  local longest, segments = usual_shape(problem)
  if policy.blocks_per_sm == 0 then
    return longest * problem.item.size <= 1 << 18 or problem.row ~= LONGEST_ROW and segments >= 512
  end
  return longest * problem.item.size > 1 << 14 or problem.wide ~= nil
end

---@type table<string, Variant>
local variants = {}

-- One launch, in which each block takes `rows` rows.
---@param policy Policy
---@param problem Problem
---@param rows integer
---@return table
local function rows_geometry(policy, problem, rows)
  return {
    threads = policy.threads,
    tile_items = rows * problem.row,
    blocks = function(_, units)
      return formula.ceil_div(units, rows)
    end,
    max_blocks = MOST_GRID,
  }
end

variants.teams = {
  template = "top/teams.cu",
  space = { threads = { 64, 128, 256 }, run = { 1, 2, 4, 8 } },
  applies = function(problem)
    return problem.row and problem.row <= TEAM_ROW
  end,
  fits = function(policy, problem)
    return policy.run <= problem.row and problem.row <= 32 * policy.run
  end,
  geometry = function(policy, problem)
    return rows_geometry(policy, problem, policy.threads * policy.run // problem.row)
  end,
}

variants.warps = {
  template = "top/warps.cu",
  space = { threads = { 64, 128, 256, 512 } },
  applies = function(problem)
    local is_short = problem.row and problem.row >= 32 and problem.row <= WARP_ROW
    return is_short and (problem.kept or problem.ranks or WARP_ROW) <= MOST_WARP_KEPT
  end,
  geometry = function(policy, problem)
    local geometry = rows_geometry(policy, problem, policy.threads // 32)
    geometry.warp_list, geometry.shared_bytes = warp_lists(policy, problem, MOST_WARP_KEPT)
    geometry.lane_items = problem.row // 32
    return geometry
  end,
}

variants.pyramid = {
  template = "top/pyramid.cu",
  space = {
    threads = { 128, 256, 512, 1024 },
    blocks_per_sm = { 0, 1, 2, 4 }, -- with 0, a block for each segment
    vectors = { 1, 4, 8 }, -- that a thread loads at once as it builds
    leaf = { 4, 8, 16, 32, 64, 128 }, -- vectors under a node of the first level,
    fan = { 4, 8, 32 }, -- at most under one of the others,
    top = { 256, 512, 1024, 2048, 4096 }, -- and at most in the top level
  },
  applies = function(problem)
    return problem.kept ~= nil
  end,
  fits = function(policy, problem)
    return policy.leaf <= 32 * policy.vectors and problem.kept <= 4 * policy.threads and parts_fit(policy, problem)
  end,
  -- The thresholds are Hopper's.
  suits = function(policy, problem)
    local pack = 16 // problem.item.size
    local vectors = usual_shape(problem) // pack
    if vectors <= policy.top and not problem.wide then
      -- The items are then the top, and the other parameters do nothing.
      local is_plain = policy.blocks_per_sm == 0 and policy.vectors == 1 and policy.leaf == 4 and policy.fan == 32
      return is_plain and policy.top < 2 * math.max(vectors, 256)
    end
    -- The descent reads a leaf for each item that is kept, and needs more nodes than those to choose from.
    return parts_suit(policy, problem)
      and policy.leaf * problem.kept <= clamp(vectors // 2, 4 * problem.kept, 1 << 15)
      and policy.top * pack >= 2 * problem.kept
      and (problem.size_class < 24 or policy.vectors > 1)
  end,
  geometry = function(policy, problem, device)
    local pack = 16 // problem.item.size
    local is_flat = problem.row and problem.row < LONGEST_ROW and problem.row <= policy.top * pack
    local bytes = is_flat and 0 or 16 * (steps.items // (policy.leaf * pack * pack // 2) + 2)
    local is_buffer = formula.min(bytes // MOST_SCRATCH, 1)
    local widest = math.max(policy.top, policy.blocks_per_sm > 0 and policy.leaf * problem.kept or 0)
    -- Such a block has registers to spare.
    local is_lone = policy.blocks_per_sm == 0 and policy.threads <= 512 and not problem.by
    local geometry = task_geometry(policy, problem, device, {
      tile_items = policy.threads * policy.vectors * pack,
      batch = clamp(widest // policy.threads, 1, math.min(is_lone and 8 or 4, 32 // pack)),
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
  space = {
    threads = { 128, 256, 512, 1024 },
    blocks_per_sm = { 0, 1, 2, 4 },
    vectors = { 1, 2, 4 },
    bin_bits = { 10, 11, 12, 13 },
  },
  applies = function(problem)
    return problem.kept == nil
  end,
  fits = function(policy, problem)
    return 1 << policy.bin_bits <= 16 * policy.threads
      and policy.vectors <= 2 * problem.item.size
      and parts_fit(policy, problem)
  end,
  suits = parts_suit,
  geometry = function(policy, problem, device)
    local position, list, ranks =
      bytes_of(problem), math.min(4 * policy.threads, problem.wide and 1024 or 2048), problem.ranks or 1
    return task_geometry(policy, problem, device, {
      tile_items = policy.threads * policy.vectors * 16 // problem.item.size,
      batch = policy.vectors,
      list = list,
      bin_bits = policy.bin_bits,
      leaves_bytes = (problem.ranks or problem.by == "offsets") and 0 or position * policy.threads + 256,
      giant_zeroed = (position << policy.bin_bits) + 16 * ranks + 48,
      giant_plain = (problem.ranks and 1 or 2) * list * position + 64 * ranks + 48,
    })
  end,
}

local MANY_SEGMENTS = 512 -- enough for a block each

---@param problem Problem
---@return Policy
local function default_passes(problem)
  local longest, segments = usual_shape(problem)
  local size = problem.item.size
  local vectors, most, is_many = longest * size // 16, math.min(size, 4), segments >= MANY_SEGMENTS
  if (vectors <= 4096 or is_many and problem.row ~= LONGEST_ROW) and not problem.wide then
    local threads = is_many and clamp(vectors // 4, 128, 256) or clamp(vectors // 4, 256, 1024)
    local bin_bits = longest <= 4096 and 10 or 11
    return { threads = threads, blocks_per_sm = 0, vectors = clamp(vectors // threads, 1, most), bin_bits = bin_bits }
  end
  local all = vectors * segments
  if all <= 1 << 15 then
    return { threads = 256, blocks_per_sm = 1, vectors = 1, bin_bits = 10 }
  elseif all <= 1 << 22 or problem.by then
    local each, bin_bits = clamp(all >> 16, 1, most), longest <= 1 << 22 and 11 or 12
    return { threads = 512, blocks_per_sm = all <= 1 << 18 and 1 or 2, vectors = each, bin_bits = bin_bits }
  end
  return { threads = 1024, blocks_per_sm = 1, vectors = math.max(most, 2), bin_bits = 12 }
end

---@param problem Problem
---@param device Device
---@return Policy
local function default_pyramid(problem, device)
  local longest, segments = usual_shape(problem)
  local kept, pack = problem.kept, 16 // problem.item.size
  local vectors, is_many = longest // pack, segments >= 256 or problem.by == "offsets"
  local least_threads = math.max(kept // 2, 128)
  if vectors <= 4096 and not problem.wide then
    local threads = is_many and clamp(vectors // 8, 128, 256) or clamp(vectors // 4, 256, kept > 128 and 1024 or 512)
    local top = math.max(vectors, 256)
    return { threads = math.max(threads, least_threads), blocks_per_sm = 0, vectors = 1, leaf = 4, fan = 32, top = top }
  end
  local all = vectors * segments
  local policy = { blocks_per_sm = 1, vectors = all <= 1 << 17 and 1 or all < 1 << 22 and 4 or 8 }
  if kept > 128 then
    local is_small = vectors <= 1 << 18
    policy.threads, policy.leaf =
      is_small and 512 or 1024, clamp(vectors // (512 * kept), 4, (vectors >> 24 > 0 and 16384 or 8192) // kept)
    policy.leaf = math.min(policy.leaf, 32)
    policy.fan, policy.top = policy.leaf > 4 and 8 or 4, is_small and 2048 or 4096
  else
    policy.threads, policy.leaf = 512, clamp(vectors // 1024, 8, vectors <= 1 << 17 and 16 or 32)
    policy.fan, policy.top = 32, clamp(vectors // policy.leaf // pack, 512, 4096)
    policy.top = policy.top > 2048 and 512 or policy.top
    local per_sm = all // device.sm_count
    if shares.is_share(device) and per_sm >= 2048 then -- each SM needs more loads in flight, and less work for each
      policy.threads, policy.blocks_per_sm = per_sm < 4096 and 256 or 512, 2
      policy.vectors = math.max(policy.vectors, per_sm < 16384 and 4 or 8)
      if vectors >= 1 << 22 then
        policy.leaf, policy.top = per_sm < 1 << 18 and 64 or 128, 1024
      end
    end
  end
  -- Rows all have the same number of parts, so with a block for each SM, 67 rows would leave half the SMs idle.
  if is_many or segments >= 64 then
    policy.threads = math.max((kept > 128 or not is_many) and 512 or 256, least_threads)
    policy.blocks_per_sm = 1024 // policy.threads
  end
  policy.threads = math.max(policy.threads, least_threads)
  return policy
end

-- Short rows get a few lanes or a warp each. A warp is slow over a `k` that its lanes' best items cannot bound, and
-- where rows are few, a block for each ends sooner.
---@param problem Problem
---@return Policy?
local function default_short(problem)
  local row, segments = problem.row, select(2, usual_shape(problem))
  local kept, ranks, is_many = problem.kept or 0, problem.ranks or 0, segments > 1024
  if not row or row > WARP_ROW then
    return nil
  elseif row <= 32 or row <= TEAM_ROW and (kept > math.max(row // 4, 16) or ranks > 2 or kept > 16 and not is_many) then
    local threads = is_many and row <= 4 and 256 or 128 -- starting the blocks takes longer than their work
    return { variant = "teams", threads = threads, run = is_many and math.min(row, 8) or math.max(row // 32, 1) }
  elseif kept <= MOST_WARP_KEPT and (row <= 512 and (kept <= 16 or is_many) or kept <= 16 and is_many) then
    return { variant = "warps", threads = 256 }
  end
  return nil
end

---@type Family
return {
  variants = variants,

  -- The thresholds are Hopper's.
  default = function(problem, device)
    local short = default_short(problem)
    if short then
      return short
    end
    local policy = problem.kept and default_pyramid(problem, device) or default_passes(problem)
    policy.variant = problem.kept and "pyramid" or "passes"
    return policy
  end,

  likeness = function(problem)
    return ("%d %s %s %s %s"):format(problem.item.size, problem.by, problem.row, problem.kept, problem.ranks)
  end,
}
