-- The buffers and the launches of an aggregate's `split` and `sparse`. aggregate/split.cu explains the words.

local blocks = require("gen.blocks")
local formula = require("gen.formula")
local steps = require("gen.steps")
local tables = require("gen.aggregate.tables")

local ceil_div, min, max = formula.ceil_div, formula.min, formula.max

local MOST_BUCKETS = 4000

-- How the groups are dealt to buckets. A large output is written in lines of 64 bytes or more, but a hash table's
-- groups are written one by one, and each block has one bucket.
---@param policy Policy
---@param problem Problem
---@param device Device
---@return table<string, integer>
local function deal(policy, problem, device)
  local owners = policy.blocks_per_sm * device.sm_count - 1 | 1
  local line, bucket_groups, most_rounds = problem.group_class >= 20 and 16 or 8, policy.width, MOST_BUCKETS // owners
  if policy.variant == "sparse" then
    line, bucket_groups, most_rounds = 1, 1, 1
  end
  local own_groups = -(-problem.most_groups // (owners * line)) * line
  while own_groups > bucket_groups * math.max(most_rounds, 1) do
    bucket_groups = 2 * bucket_groups
  end
  local most_buckets = -(-own_groups // bucket_groups) * owners
  return { owners = owners, line = line, bucket_groups = bucket_groups, most_buckets = most_buckets }
end

-- Adds what the first step keeps in shared memory, and gives its bytes.
---@param shape table<string, integer> from `deal`
---@param policy Policy
---@param problem Problem
---@return integer
local function lay_out_tile(shape, policy, problem)
  local asked, tile, used = problem.query, policy.threads * policy.rows, shape.most_buckets + 33
  shape.key_bytes = shape.bucket_groups > 1 << 16 and 4 or 2
  shape.staged_bytes = tile * math.max(shape.key_bytes + asked.stored_bytes, 2 + asked.cell_bytes // 2)
  shape.own_counters = 4
  while shape.own_counters * policy.threads < used do
    shape.own_counters = 2 * shape.own_counters
  end
  shape.counters = -(-used // (32 * shape.own_counters)) * 32 * shape.own_counters
  shape.crowd = math.ceil(tile / shape.owners + 6 * math.sqrt(tile / shape.owners)) + 4
  return shape.staged_bytes + (problem.huge and 16 or 12) * shape.counters
end

-- The kernels' arguments after the call's struct.
---@param geometry TableGeometry
---@param splitters Amount
---@param has_parts boolean
---@param asked Query
---@return (Buffer|Amount)[]
local function arguments_of(geometry, splitters, has_parts, asked)
  local tile, owners, resident = geometry.tile_items, geometry.owners, geometry.most_splitters
  local tiles = ceil_div(steps.items, tile)
  local own_groups = ceil_div(steps.units, owners * geometry.line) * geometry.line
  local buckets = ceil_div(own_groups, geometry.bucket_groups) * owners

  -- A bucket is cut into parts if the splitters have given it more than `part_rows` beyond their quotas.
  local quota = min(ceil_div(tiles, resident) * (9 * tile // 8) // owners + 96, tables.most_rows // resident)
  local part_groups = min(own_groups, geometry.bucket_groups)
  local part_rows = min(max(max(steps.items // (2 * owners), part_groups), 16384), tables.most_rows // 2)
  local parts = has_parts and min(max(steps.items - part_rows, 0), 1) * (2 * steps.items // part_rows + 1) or 0
  return {
    { name = "rows", bytes = tiles * tile * (geometry.key_bytes + asked.stored_bytes) },
    { name = "starts", bytes = tiles * (buckets + 4) * 2 },
    { name = "notes", bytes = splitters * (#asked.aggregates + 1) * 4 },
    { name = "parts", bytes = parts * 16 },
    { name = "partials", bytes = parts * part_groups * asked.partial_bytes },
    own_groups,
    buckets,
    splitters,
    quota,
    part_rows,
    parts,
  }
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return TableGeometry
return function(policy, problem, device)
  local is_sparse, shape = policy.variant == "sparse", deal(policy, problem, device)
  local geometry = tables.start_geometry(policy, problem, device, lay_out_tile(shape, policy, problem))
  for name, value in pairs(shape) do
    geometry[name] = value
  end
  local split_bytes, resident = geometry.shared_bytes, policy.blocks_per_sm * device.sm_count
  local table_bytes = tables.table_bytes(policy, problem) + (is_sparse and 4 * policy.width or 0)
  local bucket_bytes = math.max(table_bytes, geometry.join_bytes)
  geometry.shared_bytes = math.max(split_bytes, bucket_bytes)
  geometry.width, geometry.most_splitters = policy.width, resident
  if is_sparse then
    geometry.min_blocks = 1024 // policy.threads -- the blocks that clear the outputs run beside the splitters
  else
    geometry.zeroed = { fixed = 8 * shape.most_buckets + 8 }
    geometry.tagged = { fixed = blocks.mailbox_header + 8 * shape.owners }
  end

  local splitters = is_sparse and resident or min(ceil_div(steps.items, geometry.tile_items), resident)
  local arguments = arguments_of(geometry, splitters, not is_sparse, problem.query)
  local clearers = is_sparse and not problem.accumulate and min(ceil_div(steps.units, 8192 * resident), 16) or 0
  local grid = { splitters, 1 + clearers }
  tables.add_launch(geometry, "wt_split_rows", grid, split_bytes, table.unpack(arguments))
  tables.add_launch(geometry, "wt_aggregate_buckets", { shape.owners }, bucket_bytes, table.unpack(arguments))
  return geometry
end
