-- Where an aggregate's kernels keep their tables, and how those of `private` and `shared` are launched.

local blocks = require("gen.blocks")
local counters = require("gen.counters")
local formula = require("gen.formula")
local steps = require("gen.steps")

local tables = {}

local ceil_div, min, max = formula.ceil_div, formula.min, formula.max

tables.most_rows = 1 << 23 -- for one table, give or take a tile: see aggregate/fixed_point.cu
tables.static_bytes = 2560 -- at most, in any of the kernels, with what the system keeps for each block
tables.most_width = 32768

-- With the fields that the templates read.
---@class TableGeometry: Geometry
---@field blocks_per_sm integer
---@field shared_bytes integer
---@field [string] any

-- What all the variants share. `pack` is the rows of one load, and `join_team` is in aggregate/partials.cu.
---@param policy Policy
---@param problem Problem
---@param device Device
---@param table_bytes integer
---@return TableGeometry
function tables.start_geometry(policy, problem, device, table_bytes)
  local aggregates, team = #problem.query.aggregates, policy.threads
  while team > 32 and team * aggregates > policy.threads do
    team = team // 2
  end
  local join_bytes = 8 * team * aggregates
  -- A weighted histogram's edges follow the table in shared memory.
  local layout = counters.lay_out(policy, problem, device, math.max(table_bytes, join_bytes))
  return {
    threads = policy.threads,
    tile_items = policy.threads * policy.rows,
    pack = problem.unaligned and 1 or math.min(16 // problem.query.widest, 4, policy.rows),
    blocks_per_sm = policy.blocks_per_sm,
    min_blocks = math.max(policy.blocks_per_sm, 1),
    shared_bytes = layout.bytes,
    cluster = policy.cluster or 1,
    layout = layout,
    join_team = team,
    join_bytes = join_bytes,
    steps = {},
    dependent = device.arch >= 90,
  }
end

---@param geometry TableGeometry
---@param kernel string
---@param grid Amount[]
---@param shared_bytes integer
---@param ... Buffer|Amount the arguments after the call's struct
---@return Launch
function tables.add_launch(geometry, kernel, grid, shared_bytes, ...)
  local launch = {
    kernel = kernel,
    grid = grid,
    block = { geometry.threads },
    arguments = { steps.struct, ... },
    shared_bytes = shared_bytes,
    dependent = geometry.dependent,
  }
  table.insert(geometry.steps, launch)
  return launch
end

-- The groups that one block joins, and the loads that each of its threads has in flight. A second kernel has up to two
-- blocks for each SM.
---@param geometry TableGeometry
---@param problem Problem
---@param device Device
---@return integer, integer
local function join_shape(geometry, problem, device)
  local groups, team = problem.most_groups, geometry.join_team
  local span = geometry.is_boxed and groups or 8
  while span < team and groups > 2 * span * device.sm_count do
    span = 2 * span
  end
  local walkers = math.max(geometry.blocks_per_sm * device.sm_count // -(-groups // geometry.width), 1)
  return span, math.min(-(-walkers * span // team), geometry.is_boxed and 9 or 17)
end

-- Each walker fills a table for each slice of `width` groups, and aggregate/merge.cu joins them.
---@param geometry TableGeometry
---@param width integer
---@param problem Problem
---@param device Device
---@return Geometry
local function with_merge(geometry, width, problem, device)
  local groups, bytes, cluster = problem.most_groups, problem.query.partial_bytes, geometry.cluster
  local resident = geometry.blocks_per_sm * device.sm_count
  local slices = width < groups and ceil_div(steps.units, width) or 1
  local wave = resident > 0 and max(min(ceil_div(steps.items, geometry.tile_items), resident // slices), 1) or cluster
  local walkers = wave * max(ceil_div(steps.items, wave * tables.most_rows), 1)
  local merges = min(walkers - cluster, 1)
  geometry.most_rows, geometry.width, geometry.is_sliced = tables.most_rows, width, width < groups
  geometry.is_boxed = groups <= math.min(width, geometry.join_team, 512 // bytes) and cluster == 1
  geometry.join_span, geometry.join_batch = join_shape(geometry, problem, device)
  if geometry.is_boxed then
    geometry.tagged = { fixed = blocks.mailbox_header + merges * walkers * math.max(groups, 16) * 2 * bytes }
    tables.add_launch(geometry, "wt_aggregate", { walkers }, geometry.shared_bytes)
    return geometry
  end

  if cluster > 1 then
    geometry.inbox_at = -(-geometry.shared_bytes // 16) * 16
    geometry.shared_bytes = geometry.inbox_at + math.max(width, cluster) * bytes
  end
  local stride = ceil_div(resident > 0 and ceil_div(steps.units, slices) or min(steps.units, width), 8) * 8
  geometry.plain = { fixed = merges * walkers * slices * stride * bytes }
  tables.add_launch(geometry, "wt_aggregate", { walkers, slices }, geometry.shared_bytes, stride).cluster = cluster
  local joiners = merges * ceil_div(stride, geometry.join_span)
  tables.add_launch(geometry, "wt_join", { joiners, slices }, geometry.join_bytes, stride, walkers)
  return geometry
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
function tables.private_geometry(policy, problem, device)
  local bytes = problem.most_groups * policy.threads * problem.query.total_bytes
  return with_merge(tables.start_geometry(policy, problem, device, bytes), problem.most_groups, problem, device)
end

---@param policy table<string, any> its `width` and `copies`
---@param problem Problem
---@return integer
function tables.table_bytes(policy, problem)
  return policy.width * ((policy.copies or 1) * problem.query.cell_bytes + problem.query.extra_bytes)
end

-- A "full" table takes all of shared memory but an eighth, which Hopper then has as L1 cache.
---@param policy table<string, any>
---@param problem Problem
---@param device Device
---@return integer
function tables.width_of(policy, problem, device)
  local room, asked = device.shared_bytes * 7 // 8 - tables.static_bytes, problem.query
  return policy.width == "full" and room // (asked.cell_bytes + asked.extra_bytes) // 32 * 32 or policy.width
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
function tables.shared_geometry(policy, problem, device)
  local width = tables.width_of(policy, problem, device)
  local bytes = tables.table_bytes({ width = width, copies = policy.copies }, problem)
  return with_merge(tables.start_geometry(policy, problem, device, bytes), width, problem, device)
end

return tables
