-- Where an aggregate's kernels keep their tables, and how they are launched.

local blocks = require("gen.blocks")
local counters = require("gen.counters")
local formula = require("gen.formula")
local steps = require("gen.steps")

local tables = {}

local ceil_div, min, max = formula.ceil_div, formula.min, formula.max

local MOST_ROWS = 1 << 23 -- for one table, give or take a tile: see aggregate/fixed_point.cu
tables.static_bytes = 2560 -- at most, in any of the kernels, with what the system keeps for each block
tables.most_buckets = 4096
tables.most_width = 32768

-- With the fields that the templates read.
---@class TableGeometry: Geometry
---@field blocks_per_sm integer
---@field shared_bytes integer
---@field [string] any

-- What all the variants share. `pack` is the rows of one load.
---@param policy Policy
---@param problem Problem
---@param device Device
---@param table_bytes integer
---@return TableGeometry
local function start_geometry(policy, problem, device, table_bytes)
  local layout = counters.lay_out(policy, problem, device, table_bytes) -- a weighted histogram's edges follow
  return {
    threads = policy.threads,
    tile_items = policy.threads * policy.rows,
    pack = problem.unaligned and 1 or math.min(16 // problem.query.widest, 4, policy.rows),
    blocks_per_sm = policy.blocks_per_sm,
    min_blocks = math.max(policy.blocks_per_sm, 1),
    shared_bytes = layout.bytes,
    layout = layout,
  }
end

-- One launch, in which each walker fills a table for each slice of `width` groups, and aggregate/merge.cu joins them.
---@param geometry TableGeometry
---@param width integer
---@param problem Problem
---@param device Device
---@return Geometry
local function with_merge(geometry, width, problem, device)
  local resident, bytes = geometry.blocks_per_sm * device.sm_count, problem.query.partial_bytes
  local slices = width < problem.most_groups and ceil_div(steps.units, width) or 1
  local wave = resident > 0 and max(min(ceil_div(steps.items, geometry.tile_items), resident // slices), 1) or 1
  local walkers = wave * max(ceil_div(steps.items, wave * MOST_ROWS), 1)
  local partials = walkers * (steps.units + 3) * min(walkers - 1, 1) * bytes
  geometry.most_rows = MOST_ROWS
  geometry.width, geometry.is_boxed = width, problem.most_groups * bytes <= 4096
  geometry.tagged =
    { fixed = blocks.mailbox_header + 8 * (walkers * slices + 1) + (geometry.is_boxed and 2 * partials or 0) }
  geometry.plain = { fixed = geometry.is_boxed and 0 or partials }
  geometry.steps = {
    {
      kernel = "wt_aggregate",
      grid = { walkers * slices },
      block = { geometry.threads },
      arguments = { steps.struct },
      shared_bytes = geometry.shared_bytes,
      dependent = device.arch >= 90,
    },
  }
  return geometry
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
function tables.private_geometry(policy, problem, device)
  local bytes = problem.most_groups * policy.threads * problem.query.total_bytes
  return with_merge(start_geometry(policy, problem, device, bytes), problem.most_groups, problem, device)
end

---@param policy table<string, any> its `width` and `copies`
---@param problem Problem
---@return integer
function tables.table_bytes(policy, problem)
  return policy.width * (policy.copies * problem.query.cell_bytes + problem.query.extra_bytes)
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
function tables.shared_geometry(policy, problem, device)
  return with_merge(
    start_geometry(policy, problem, device, tables.table_bytes(policy, problem)),
    policy.width,
    problem,
    device
  )
end

-- The groups of a bucket, and the most buckets. Where a table holds a bucket, buckets are made a little narrower, so
-- that each block gets as many of them. Otherwise their width is a power of two.
---@param policy Policy
---@param problem Problem
---@param resident integer
---@return Amount, integer
local function bucket_shape(policy, problem, resident)
  local filled = math.max(problem.most_groups // policy.width, 1)
  if policy.width < 256 or filled >= tables.most_buckets then
    return policy.width * math.max(filled // tables.most_buckets, 1), math.min(filled, tables.most_buckets)
  end
  local buckets = ceil_div(steps.units, policy.width * resident) * resident
  return max(ceil_div(steps.units, 32 * buckets), 2) * 32, -(-filled // resident) * resident
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
function tables.split_geometry(policy, problem, device)
  local asked, tile, resident = problem.query, policy.threads * policy.rows, policy.blocks_per_sm * device.sm_count
  local bucket_groups, most_buckets = bucket_shape(policy, problem, resident)
  local fixed_groups = not formula.is(bucket_groups) and bucket_groups or nil
  local key_bytes, widest = fixed_groups and fixed_groups > 1 << 16 and 4 or 2, 0
  for _, aggregate in ipairs(asked.aggregates) do
    widest = math.max(widest, aggregate.stored_bytes)
  end
  local counter_count = -(-(most_buckets * policy.spread + 32) // policy.threads) * policy.threads
  local geometry = start_geometry(policy, problem, device, tile * (key_bytes + widest) + 4 * counter_count)
  local split_bytes = geometry.shared_bytes
  geometry.shared_bytes = math.max(split_bytes, tables.table_bytes(policy, problem))
  geometry.bucket_groups, geometry.most_buckets = fixed_groups, most_buckets
  geometry.key_bytes, geometry.counters = key_bytes, counter_count
  geometry.zeroed = { fixed = 8 * most_buckets + 4 * #asked.aggregates + 8 }
  geometry.tagged = { fixed = blocks.mailbox_header + 8 * resident }

  -- A bucket of more than `quota` rows is cut into parts of up to `part_rows`.
  local tiles, buckets = ceil_div(steps.items, tile), ceil_div(steps.units, bucket_groups)
  local fair_share, least = min(steps.items // resident, MOST_ROWS * 3 // 4), max(bucket_groups, 4096)
  local quota, part_rows = max(max(fair_share * 5 // 4, 2 * least), 20000), max(fair_share // policy.parts, least)
  local parts = min(max(steps.items - quota, 0), 1) * (2 * steps.items // part_rows + 1)
  local arguments = {
    steps.struct,
    { name = "rows", bytes = tiles * tile * (key_bytes + asked.stored_bytes) },
    { name = "starts", bytes = tiles * (buckets + 1) * 2 },
    { name = "parts", bytes = parts * 16 },
    { name = "partials", bytes = parts * bucket_groups * asked.partial_bytes },
    bucket_groups,
    buckets,
    quota,
    part_rows,
    parts,
  }

  ---@param kernel string
  ---@param pieces Amount
  ---@param shared_bytes integer
  ---@return Launch
  local function launch(kernel, pieces, shared_bytes)
    return {
      kernel = kernel,
      grid = { min(pieces, resident) },
      block = { policy.threads },
      arguments = arguments,
      shared_bytes = shared_bytes,
      dependent = device.arch >= 90,
    }
  end

  geometry.steps = {
    launch("wt_split_rows", tiles, split_bytes),
    launch("wt_aggregate_buckets", parts + buckets, tables.table_bytes(policy, problem)),
  }
  return geometry
end

return tables
