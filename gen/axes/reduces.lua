-- The variants that reduce along an axis. `rows` also serves the segments family, for segments by a length.

local blocks = require("gen.blocks")
local formula = require("gen.formula")
local layout = require("gen.axes.layout")

local min, max, ceil_div, clamp = formula.min, formula.max, formula.ceil_div, layout.clamp
local outer, length = layout.outer, layout.length

-- Gives the geometry the scratch of templates/axes/splits.cu, and returns how many blocks share the results of each of
-- `groups`: as many as fill the GPU, up to `most`.
---@param geometry Geometry
---@param policy Policy
---@param device Device
---@param groups Amount
---@param most Amount
---@param block_bytes Amount of one block's boxes
---@return Amount
local function split(geometry, policy, device, groups, most, block_bytes)
  local resident = policy.blocks_per_sm * device.sm_count
  if resident == 0 then
    return 1
  end
  local splits = clamp(resident // max(groups, 1), 1, most)
  geometry.zeroed = { fixed = 4 * resident }
  geometry.tagged = { fixed = blocks.mailbox_header + min(splits - 1, 1) * resident * block_bytes }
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
      blocks_per_sm = { 0, 2, 4 },
      prefetch_mib = layout.prefetches(device),
    }
  end,
  fits = function(policy, problem)
    return blocks.loads_fit(policy, problem) and policy.vectors * problem.pack.items <= 64
  end,
  suits = function(policy, problem)
    local is_long = not problem.length_class or problem.length_class > 4096
    return (is_large(problem) or policy.prefetch_mib == 0 and policy.batches == 1)
      and (is_long or policy.blocks_per_sm == 0)
      and (policy.blocks_per_sm > 0 or problem.length_class or not is_large(problem) or problem.mean ~= "huge")
  end,
  geometry = function(policy, problem, device)
    local threads, pack_items = policy.threads, problem.pack.items
    local lane_items = pack_items * policy.vectors * policy.batches
    local sector_lanes = clamp(layout.round_length // pack_items, 1, 2)
    local lanes = clamp(layout.round_length // lane_items, sector_lanes, threads)
    local groups = ceil_div(outer * lanes, threads)
    local geometry = { threads = threads, tile_items = threads * lane_items, min_blocks = min_blocks(policy, 64) }
    local most = min(length // (threads * lane_items), threads)
    local splits = split(geometry, policy, device, groups, most, blocks.box_bytes(problem.value_size))
    geometry.steps = layout.launch("wt_rows", { groups, splits }, { lanes }, geometry, device)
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
      threads = { 128, 256, 512, 1024 },
      across = { 2, 4, 8, 16, 32 },
      width = layout.widths(problem),
      pieces = { 1, 2, 4 },
      run = problem.item.size > 16 and { 1, 2 } or { 2, 4, 8, 16 },
      batches = { 1, 4 },
      blocks_per_sm = { 0, 1, 2, 4 },
      prefetch_mib = layout.prefetches(device),
    }
  end,
  fits = function(policy, problem)
    return layout.cells_fit(policy, problem) and policy.threads * policy.blocks_per_sm <= 2048
  end,
  suits = function(policy, problem)
    local columns, is_short = policy.width * policy.pieces, (problem.length_class or math.huge) <= 64
    return policy.width <= (problem.width or 1)
      and columns <= (problem.inner_class or 1)
      and (problem.inner_class or is_short and policy.across == 2)
      and (policy.pieces == 1 or policy.width == problem.width or is_short)
      and (is_large(problem) and is_short or policy.prefetch_mib == 0)
      and (is_large(problem) or policy.batches == 1)
      and (policy.blocks_per_sm == 0 or not is_short)
  end,
  geometry = function(policy, problem, device)
    local threads, width = policy.threads, layout.width(policy, problem)
    local columns, thread_rows = width * policy.pieces, policy.run * policy.batches
    local wanted = ceil_div(length, thread_rows)
    local across, strips = layout.strips(policy, problem, wanted)
    local down = min(wanted, threads // across)
    local bands = ceil_div(outer, threads // (across * down))
    local turns =
      clamp(bands // (8 * device.sm_count), 1, problem.length_class and problem.length_class <= 16 and 8 or 1)
    local groups = ceil_div(bands, turns) * strips
    local registers = 24 + policy.run * policy.pieces * math.max(width * problem.item.size // 4, 1)
    ---@type CellGeometry
    local geometry = {
      threads = threads,
      tile_items = threads * thread_rows * columns,
      width = width,
      pieces = policy.pieces,
      min_blocks = min_blocks(policy, registers + columns * problem.value_size // 2),
    }
    local most, box_bytes =
      min(length // (down * thread_rows), 16 * down), blocks.box_bytes(columns * problem.value_size)
    local splits = split(geometry, policy, device, groups, most, across * box_bytes)
    geometry.steps = layout.launch("wt_columns", { groups, splits }, { across, down, strips, turns }, geometry, device)
    return geometry
  end,
}

return variants
