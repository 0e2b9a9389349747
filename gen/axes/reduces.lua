-- The variants that reduce along an axis. `rows` also serves the segments family, for segments by a length. What suits
-- a size is as measured on Hopper.

local blocks = require("gen.blocks")
local formula = require("gen.formula")
local layout = require("gen.axes.layout")

local min, max, ceil_div, clamp = formula.min, formula.max, formula.ceil_div, layout.clamp
local outer, length = layout.outer, layout.length

local WAVES, WAVE_TURNS = 4, 16

-- `turns`, or 0 if it is below 3: a block does two turns by itself sooner than it could join results with another.
---@param turns Amount
---@return Amount
local function worth_splitting(turns)
  return turns * min(turns // 3, 1)
end

-- Gives the geometry the scratch of templates/axes/splits.cu, and returns how many clusters share the results of each
-- of `groups`: as many as fill the GPU, up to `most`. With under three to a group, that may load some SMs twice as much
-- as others. So a call with work enough is then cut into several waves, which the GPU deals out evenly.
---@param geometry Geometry
---@param policy Policy
---@param device Device
---@param groups Amount
---@param turns Amount that one cluster would take for a group
---@param most integer
---@param block_bytes Amount of the boxes of each
---@return Amount
local function split(geometry, policy, device, groups, turns, most, block_bytes)
  local resident = policy.blocks_per_sm * device.sm_count // policy.cluster
  if resident == 0 then
    return 1
  end
  local has_waves = min(min(3 * groups // resident, groups * turns // (WAVES * WAVE_TURNS * resident)), 1)
  local clusters = resident + has_waves * ((WAVES - 1) * resident)
  local splits = clamp(clusters // max(groups, 1), 1, min(worth_splitting(turns), most))
  geometry.zeroed = { fixed = 4 * WAVES * resident }
  geometry.tagged = { fixed = blocks.mailbox_header + min(splits - 1, 1) * clusters * block_bytes }
  return splits
end

-- Left to itself, the compiler saves registers by holding loads back.
---@param policy Policy
---@param registers integer about as many as a thread needs
---@return integer
local function min_blocks(policy, registers)
  return math.max((registers <= 64 and 1024 or 512) // policy.threads, 1)
end

---@param problem Problem
---@return boolean
local function is_large(problem)
  return problem.item.size << problem.size_class > 8 << 20
end

-- Pivots need items that are not null, and a GPU that is quick at f64. They pay from about 16 threads to a result.
---@param problem Problem
---@param device Device
---@param threads Amount
---@return boolean
local function has_pivots(problem, device, threads)
  local is_quick = device.arch == 80 or device.arch == 90 or device.arch == 100
  local is_plain = problem.operator.core == "moments" and problem.value_size == 16 and not problem.nullable
  return is_quick and is_plain and problem.width ~= nil and threads >= 16
end

---@type table<string, Variant>
local variants = {}

variants.rows = {
  template = "axes/rows.cu",
  applies = function(problem)
    local is_rows = problem.by == "length" and not problem.inner_class and not problem.scans
    return is_rows and problem.operator.commutes and problem.value_size <= 32
  end,
  space = function(_, device)
    return {
      threads = { 128, 256, 512 },
      vectors = { 1, 2, 4, 8 },
      batches = { 1, 4 },
      cluster = layout.clusters(device),
      blocks_per_sm = { 0, 2, 4 },
    }
  end,
  fits = function(policy, problem, device)
    return blocks.loads_fit(policy, problem)
      and policy.vectors * problem.pack.items <= 64
      and layout.cluster_fits(policy, 0, 0, device)
  end,
  suits = function(policy, problem)
    local is_long = problem.mean or problem.width and (problem.length_class or math.huge) > 256 * problem.pack.items
    local is_shared = policy.blocks_per_sm > 0 or policy.cluster > 1
    return (is_large(problem) or policy.batches == 1) and (is_long or not is_shared)
  end,
  geometry = function(policy, problem, device)
    local threads, cluster, pack_items = policy.threads, policy.cluster, problem.pack.items
    local lane_items = pack_items * policy.vectors * policy.batches
    local most_length = problem.width and (problem.length_class or (1 << 20)) or layout.round_length
    -- A load is slow unless it takes 64 bytes of each line that it touches.
    local lanes = clamp(most_length // lane_items, clamp(most_length // (2 * pack_items), 1, 4), threads)
    lanes = cluster > 1 and threads or lanes
    local groups = ceil_div(outer * lanes, threads)
    local is_aligned = problem.width == pack_items
    local geometry = {
      threads = threads,
      tile_items = threads * lane_items,
      min_blocks = min_blocks(policy, 64),
      cluster = cluster,
      lanes = (problem.width or cluster > 1) and lanes or nil,
      has_pivots = has_pivots(problem, device, lanes),
      is_aligned = is_aligned,
      has_few_batches = problem.width ~= nil and (problem.length_class or math.huge) <= cluster * threads * lane_items
        or not (problem.width or problem.mean),
      is_one_batch = is_aligned and most_length <= cluster * lanes * pack_items * policy.vectors,
    }
    local turns = ceil_div(length, cluster * threads * lane_items)
    local splits = split(geometry, policy, device, groups, turns, threads, 16 * blocks.box_bytes(problem.value_size))
    geometry.steps = layout.launch("wt_rows", { groups * cluster, splits }, { lanes }, geometry, device)
    return geometry
  end,
}

variants.columns = {
  template = "axes/columns.cu",
  applies = function(problem)
    return not problem.scans
  end,
  space = function(problem, device)
    return {
      threads = { 128, 256, 512 },
      across = { 1, 2, 4, 8, 16, 32, 64, 128, 256 },
      width = layout.widths(problem),
      run = layout.runs(problem),
      batches = { 1, 2, 4, 16 },
      cluster = layout.clusters(device),
      blocks_per_sm = { 0, 1, 2, 4 },
      lockstep = { 0, problem.operator.commutes and 1 or nil },
    }
  end,
  -- A thread writes one result.
  fits = function(policy, problem, device)
    local parts = policy.threads * (policy.width + 1) + policy.cluster * policy.across * policy.width
    return layout.cells_fit(policy, problem)
      and policy.width <= 8
      and policy.across * policy.width <= policy.threads
      and layout.cluster_fits(policy, parts * problem.value_size, 0, device)
  end,
  suits = function(policy, problem)
    local most_length = problem.length_class or math.huge
    return policy.width <= problem.width
      and policy.run <= math.max(most_length, 2)
      and (policy.batches == 1 or policy.batches * policy.run <= most_length and most_length <= 4096)
      and (policy.blocks_per_sm == 0 or most_length > 256)
      and (policy.cluster == 1 or policy.batches == 1 and most_length >= policy.run * policy.cluster)
      and (policy.across * policy.width >= 16 or not is_large(problem) or not problem.inner_class)
      and (policy.lockstep == 0 and policy.across <= 32 or is_large(problem) and layout.drifts(problem))
      and (problem.inner_class ~= nil or policy.width == 1 and problem.width < problem.pack.items)
  end,
  geometry = function(policy, problem, device)
    local threads, cluster, width = policy.threads, policy.cluster, layout.width(policy, problem)
    local thread_rows = policy.run * policy.batches
    local most_length = problem.length_class or math.maxinteger
    local across, strips = layout.strips(policy, problem)
    local is_shared = cluster > 1 or policy.blocks_per_sm > 0
    local down = math.min(math.max(is_shared and threads or most_length // thread_rows, width), threads // across)
    local groups = ceil_div(outer * strips, threads // (across * down))
    local registers = 24 + policy.run * math.max(width * problem.item.size // 4, 1) + width * problem.value_size // 2
    ---@type CellGeometry
    local geometry = {
      threads = threads,
      tile_items = threads * thread_rows * width,
      cluster = cluster,
      width = width,
      across = across,
      down = down,
      has_one_strip = strips == 1,
      has_pivots = has_pivots(problem, device, down * (is_shared and 16 or 1)),
      is_one_batch = most_length <= cluster * down * policy.run,
      min_blocks = min_blocks(policy, registers),
    }
    local turns = ceil_div(length, cluster * down * thread_rows)
    local box_bytes = math.max(across * width, 16) * blocks.box_bytes(problem.value_size)
    local splits = split(geometry, policy, device, groups, turns, 16 * down, box_bytes)
    geometry.steps = layout.launch("wt_columns", { groups * cluster, splits }, { strips }, geometry, device)
    return geometry
  end,
}

return variants
