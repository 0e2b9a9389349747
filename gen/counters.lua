-- Where a histogram's kernels keep their counters and edges in shared memory, and how they are launched.

local blocks = require("gen.blocks")

local counters = {}

local LEVEL_BYTES = { i32 = 4, u32 = 4, f32 = 4, i64 = 8, u64 = 8, f64 = 8, i128 = 16 }

-- From one sector of tallies to the next. On Hopper a shorter step is slower, and a longer one no faster.
local SECTOR_STEP = 256

-- Whether a merge may write each bin once, from a block's counts by bin.
---@param problem Problem
---@return boolean
function counters.writes_once(problem)
  return not problem.accumulate and not problem.huge and 1 << problem.bin_class <= problem.slots
end

-- Which of templates/histogram/merge_*.cu a policy uses.
---@param policy Policy
---@param problem Problem
---@return string
local function merge_of(policy, problem)
  local is_alone = policy.variant == "single" and policy.cluster >= 4
  return is_alone and counters.writes_once(problem) and "cluster" or policy.merge or "output"
end

-- Adds the edges, and the guide of templates/histogram/edges.cu, to `counter_bytes` of shared memory.
---@param policy Policy
---@param problem Problem
---@param device Device
---@param counter_bytes integer
---@return table<string, integer>
function counters.lay_out(policy, problem, device, counter_bytes)
  local layout = { edges = 0, cells = 0, edges_at = counter_bytes, guide_at = counter_bytes, bytes = counter_bytes }
  if problem.edges then
    local places = 33 << problem.bin_class - 5 -- with a gap after every 32 edges
    local edge_bytes = problem.counted * LEVEL_BYTES[problem.level] * places
    if edge_bytes <= device.shared_bytes // 4 then
      layout.edges, layout.guide_at = places, counter_bytes + edge_bytes
    end
    layout.cells = policy.cells or 0
    layout.bytes = layout.guide_at + 4 * problem.counted * (layout.cells + 4)
  end
  return layout
end

-- What all the variants share. `layout` is for the templates.
---@param policy Policy
---@param problem Problem
---@param layout table<string, integer>
---@return Geometry
local function walk_geometry(policy, problem, layout)
  local cluster = policy.cluster or 1
  -- A row may be as short as one sample, so with rows a load is sure to cover no more.
  local samples = cluster * policy.threads * policy.vectors * (problem.rows and 1 or problem.pack.items)
  return {
    threads = policy.threads,
    -- A huge input gets more blocks, so that none counts as many samples as a word holds.
    tile_items = problem.huge and cluster << 22 or samples // (problem.channels or 1),
    blocks_per_sm = not problem.huge and policy.blocks_per_sm or nil,
    blocks_per_tile = cluster * (policy.slices or 1),
    cluster = cluster,
    shared_bytes = layout.bytes,
    min_blocks = 1024 // policy.threads,
    overlap = true,
    layout = layout,
  }
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
function counters.shared_geometry(policy, problem, device)
  local slots, merge = problem.slots // policy.slices, merge_of(policy, problem)
  local channel_words = policy.halves == 1 and slots // 2 + 64 or slots * policy.copies + 32
  local counter_bytes = 4 * problem.counted * channel_words
  local inbox_bytes = merge == "cluster" and 4 * problem.counted * slots or 0
  ---@type table<string, any>
  local layout = counters.lay_out(policy, problem, device, counter_bytes + inbox_bytes)
  layout.slots, layout.channel_words, layout.inbox_at = slots, channel_words, counter_bytes
  layout.folded_bytes = problem.raw and merge ~= "output" and 4 * problem.counted * slots or 0
  layout.merge, layout.sector_step = merge, SECTOR_STEP
  layout.by_value = problem.raw or policy.halves == 1 and policy.slices == 1 and slots == 1 << 8 * problem.item.size

  local geometry = walk_geometry(policy, problem, layout)
  local parts = geometry.blocks_per_tile
  geometry.max_blocks = policy.variant == "single" and parts or nil
  geometry.clear_outputs = problem.raw and problem.bin_class > 14 and not problem.accumulate
  if merge == "scratch" then
    geometry.zeroed = { fixed = problem.counted * slots // 4 * SECTOR_STEP }
  elseif policy.variant ~= "single" and not geometry.clear_outputs and not problem.accumulate then
    geometry.tagged = { fixed = blocks.mailbox_header + 8 * parts }
    geometry.zeroed = { fixed = 4 * parts }
  end
  return geometry
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
function counters.global_geometry(policy, problem, device)
  local layout = counters.lay_out(policy, problem, device, 8 * problem.counted * policy.places)
  local geometry = walk_geometry(policy, problem, layout)
  geometry.clear_outputs = not problem.accumulate
  return geometry
end

return counters
