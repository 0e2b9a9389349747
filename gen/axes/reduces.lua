-- The variants that reduce along an axis. `rows` also serves the segments family, for segments by a length. What suits
-- a size is as measured on Hopper.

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

-- Of so many turns, a block takes two sooner than it meets another.
---@param turns Amount
---@return Amount
local function worth_splitting(turns)
  return turns * min(turns // 3, 1)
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
  space = { threads = { 128, 256, 512 }, vectors = { 1, 2, 4, 8 }, batches = { 1, 4 }, blocks_per_sm = { 0, 2, 4 } },
  fits = function(policy, problem)
    return blocks.loads_fit(policy, problem) and policy.vectors * problem.pack.items <= 64
  end,
  suits = function(policy, problem)
    local is_long = problem.mean or problem.width and (problem.length_class or math.huge) > 1024 * problem.pack.items
    return (is_large(problem) or policy.batches == 1) and (policy.blocks_per_sm > 0) == (is_long and true or false)
  end,
  geometry = function(policy, problem, device)
    local threads, pack_items = policy.threads, problem.pack.items
    local lane_items = pack_items * policy.vectors * policy.batches
    local most_length = problem.width and (problem.length_class or (1 << 20)) or layout.round_length
    -- A load is slow unless it takes 64 bytes of each line that it touches.
    local lanes = clamp(most_length // lane_items, clamp(most_length // (2 * pack_items), 1, 4), threads)
    local groups = ceil_div(outer * lanes, threads)
    local is_aligned = problem.width == pack_items
    local geometry = {
      threads = threads,
      tile_items = threads * lane_items,
      min_blocks = min_blocks(policy, 64),
      lanes = problem.width and lanes,
      is_aligned = is_aligned,
      has_few_batches = problem.width ~= nil and most_length <= threads * lane_items
        or not (problem.width or problem.mean),
      is_one_batch = is_aligned and most_length <= lanes * pack_items * policy.vectors,
    }
    local most = min(worth_splitting(ceil_div(length, threads * lane_items)), threads)
    local splits = split(geometry, policy, device, groups, most, blocks.box_bytes(problem.value_size))
    geometry.steps = layout.launch("wt_rows", { groups, splits }, { lanes }, geometry, device)
    return geometry
  end,
}

variants.columns = {
  template = "axes/columns.cu",
  applies = function(problem)
    return not problem.scans and problem.inner_class ~= nil
  end,
  space = function(problem)
    return {
      threads = { 128, 256, 512 },
      across = { 2, 4, 8, 16, 32 },
      width = layout.widths(problem),
      run = layout.runs(problem),
      batches = { 1, 2, 4, 16 },
      blocks_per_sm = { 0, 1, 2, 4 },
    }
  end,
  fits = layout.cells_fit,
  suits = function(policy, problem)
    local most_length = problem.length_class or math.huge
    return policy.width <= math.min(problem.width, 4)
      and policy.run <= math.max(most_length, 2)
      and (policy.batches == 1 or policy.batches * policy.run <= most_length and most_length <= 4096)
      and (policy.blocks_per_sm == 0 or most_length > 256)
      and (policy.across >= 16 or not is_large(problem))
  end,
  geometry = function(policy, problem, device)
    local threads, width = policy.threads, layout.width(policy, problem)
    local thread_rows = policy.run * policy.batches
    local wanted = ceil_div(length, thread_rows)
    local across, strips = layout.strips(policy, problem, wanted)
    local down = min(wanted, threads // across)
    local slabs = threads // (across * down)
    local groups = ceil_div(outer, slabs) * strips
    local registers = 24 + policy.run * math.max(width * problem.item.size // 4, 1) + width * problem.value_size // 2
    local batch_rows = policy.run * (policy.batches == 1 and threads // layout.most_across(policy, problem) or 1)
    ---@type CellGeometry
    local geometry = {
      threads = threads,
      tile_items = threads * thread_rows * width,
      width = width,
      is_one_batch = (problem.length_class or math.huge) <= batch_rows,
      min_blocks = min_blocks(policy, registers),
    }
    local most = min(worth_splitting(ceil_div(length, down * thread_rows)), 16 * down)
    local splits = split(geometry, policy, device, groups, most, across * blocks.box_bytes(width * problem.value_size))
    geometry.steps = layout.launch("wt_columns", { groups, splits }, { across, down, slabs, strips }, geometry, device)
    return geometry
  end,
}

return variants
