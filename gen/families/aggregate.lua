-- Aggregate: the rows of a table that pass a filter, combined by group. gen/query.lua reads what is asked for.
--
-- A problem has up to 2^group_class groups. `unaligned` says that some column cannot be loaded in vectors, and `huge`
-- that there are 2^32 rows or more. Its other fields tell which queries are alike.

local blocks = require("gen.blocks")
local family = require("gen.family")
local formula = require("gen.formula")
local histogram = require("gen.families.histogram")
local query = require("gen.query")
local steps = require("gen.steps")

local ceil_div, min, max = formula.ceil_div, formula.min, formula.max

local STATIC_BYTES = 2048 -- at most, in any of the kernels, with what the system keeps for each block
local MOST_ROWS = 1 << 23 -- for one table, give or take a tile: see aggregate/fixed_point.cu
local MOST_BUCKET_BITS = 12

---@param problem Problem
local function complete(problem)
  problem.group_class = problem.group_class or 0
  problem.most_groups = 1 << problem.group_class
  if problem.weight then
    assert(histogram.complete)(problem)
    problem.query = query.of_weights(problem)
    problem.row_bytes, problem.result_bytes = problem.query.row_bytes, problem.result.size
  elseif problem.texts.map then
    problem.query = query.of_table(problem)
  end
  problem.operator = {} -- block/keys.cu asks what it needs
end

-- ---- Geometry

-- What all the variants share. `pack` is the rows of one load.
---@param policy Policy
---@param problem Problem
---@param shared_bytes integer
---@return Geometry
local function start_geometry(policy, problem, shared_bytes)
  return {
    threads = policy.threads,
    tile_items = policy.threads * policy.rows,
    pack = problem.unaligned and 1 or math.min(16 // problem.query.widest, 4, policy.rows),
    blocks_per_sm = policy.blocks_per_sm,
    min_blocks = math.max(policy.blocks_per_sm, 1),
    shared_bytes = shared_bytes,
    layout = { edges = 0, cells = 0, edges_at = 0, guide_at = 0 },
  }
end

-- One launch, in which each walker fills a table for each slice of `width` groups, and aggregate/merge.cu joins them.
---@param geometry Geometry
---@param width integer
---@param problem Problem
---@param device Device
---@return Geometry
local function with_merge(geometry, width, problem, device)
  local resident, bytes = geometry.blocks_per_sm * device.sm_count, problem.query.partial_bytes
  local slices = width < problem.most_groups and ceil_div(steps.units, width) or 1
  local wave = resident > 0 and max(min(ceil_div(steps.items, geometry.tile_items), resident // slices), 1) or 1
  local walkers = wave * max(ceil_div(steps.items, wave * MOST_ROWS), 1)
  local partials = (walkers * steps.units + 16) * min(walkers - 1, 1) * bytes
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
local function private_geometry(policy, problem, device)
  local bytes = problem.most_groups * policy.threads * problem.query.total_bytes
  return with_merge(start_geometry(policy, problem, bytes), problem.most_groups, problem, device)
end

---@param policy Policy
---@param problem Problem
---@return integer
local function table_bytes(policy, problem)
  local scale_bytes = problem.query.scale_bytes * (policy.variant == "shared" and 3 or 2) // 2
  return policy.width * (policy.copies * problem.query.cell_bytes + scale_bytes)
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
local function shared_geometry(policy, problem, device)
  return with_merge(start_geometry(policy, problem, table_bytes(policy, problem)), policy.width, problem, device)
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
local function split_geometry(policy, problem, device)
  local asked, tile = problem.query, policy.threads * policy.rows
  local bucket_groups = math.max(policy.width, problem.most_groups >> MOST_BUCKET_BITS)
  local most_buckets = math.max(problem.most_groups // bucket_groups, 1)
  local key_bytes, widest = bucket_groups > 1 << 16 and 4 or 2, 0
  for _, aggregate in ipairs(asked.aggregates) do
    widest = math.max(widest, aggregate.stored_bytes)
  end
  local counters = -(-(most_buckets * policy.spread + 32) // policy.threads) * policy.threads
  local split_bytes = tile * (key_bytes + widest) + 4 * counters
  local geometry = start_geometry(policy, problem, math.max(split_bytes, table_bytes(policy, problem)))
  geometry.width, geometry.bucket_groups, geometry.most_buckets = policy.width, bucket_groups, most_buckets
  geometry.key_bytes, geometry.counters = key_bytes, counters
  geometry.zeroed = { fixed = 8 * most_buckets }

  -- A bucket of more than `quota` rows is cut into parts, whose tables are then merged.
  local tiles, buckets = ceil_div(steps.items, tile), ceil_div(steps.units, bucket_groups)
  local fair_share = ceil_div(steps.items, policy.parts * device.sm_count) * 9 // 8
  local quota = min(max(fair_share, math.max(bucket_groups, 16384)), MOST_ROWS)
  local parts = min(2 * max(steps.items - quota, 0), 2 * steps.items // quota + 1)
  local buffers = {
    { name = "rows", bytes = tiles * tile * (key_bytes + asked.stored_bytes) },
    { name = "starts", bytes = tiles * (buckets + 1) * 2 },
    { name = "parts", bytes = parts * 16 },
    { name = "partials", bytes = parts * bucket_groups * asked.partial_bytes },
  }

  ---@param kernel string
  ---@param grid Amount[]
  ---@param shared_bytes integer
  ---@return Launch
  local function launch(kernel, grid, shared_bytes)
    return {
      kernel = kernel,
      grid = grid,
      block = { policy.threads },
      arguments = { steps.struct, buffers[1], buffers[2], buffers[3], buffers[4], quota, parts },
      shared_bytes = shared_bytes,
      dependent = device.arch >= 90,
    }
  end

  geometry.steps = {
    launch("wt_split_rows", { min(tiles, policy.blocks_per_sm * device.sm_count) }, split_bytes),
    launch(
      "wt_aggregate_buckets",
      { (parts + buckets) * (bucket_groups // policy.width) },
      table_bytes(policy, problem)
    ),
    launch("wt_merge_parts", { parts }, 0),
  }
  return geometry
end

-- ---- Spaces

-- The powers of two from `least` to `most`, or else `least` alone.
---@param least integer
---@param most integer
---@return integer[]
local function powers(least, most)
  local list = { least }
  while 2 * list[#list] <= most do
    list[#list + 1] = 2 * list[#list]
  end
  return list
end

---@param problem Problem
---@return integer[]
local function lazy_values(problem)
  local where = problem.query.where
  return not where and { 0 } or #where.terms == 1 and { 0, 1 } or { 0, 1, 2 }
end

-- Those of a block's table.
---@param problem Problem
---@return integer[]
local function widths(problem)
  return powers(16, math.min(problem.most_groups, 32768))
end

-- Whether the blocks of an SM have room, and a thread has the registers for `held` tiles of rows.
---@param policy Policy
---@param problem Problem
---@param device Device
---@param geometry Geometry
---@param held integer
---@return boolean
local function has_room(policy, problem, device, geometry, held)
  local resident = math.max(policy.blocks_per_sm, 1)
  local threads = resident * policy.threads
  local words = held * policy.rows * math.max(problem.query.row_bytes, 4) // 4
  return threads <= (device.arch == 75 and 1024 or device.arch % 10 == 0 and device.arch < 110 and 2048 or 1536)
    and resident * (geometry.shared_bytes + STATIC_BYTES) <= device.shared_bytes
    and (policy.rows == 1 or words <= math.min(65536 // threads, 255) * 5 // 8)
end

---@param policy Policy
---@param problem Problem
---@return number
local function tiles_of(policy, problem)
  return (1 << problem.size_class) / (policy.threads * policy.rows)
end

-- Small inputs are a matter of short chains, and large ones of bytes in flight.
---@param policy Policy
---@param problem Problem
---@param device Device
---@param slices integer
---@return boolean
local function walk_suits(policy, problem, device, slices)
  local tiles = tiles_of(policy, problem)
  if policy.blocks_per_sm == 0 then
    return tiles <= 8 and (tiles >= 1 or policy.rows == 1)
  end
  local in_flight = policy.blocks_per_sm * policy.threads * policy.rows * math.max(problem.query.row_bytes, 4)
  return tiles >= 1
    and (policy.blocks_per_sm == 1 or tiles * slices > device.sm_count)
    and (tiles <= 8 * device.sm_count or in_flight >= 8192)
end

---@type table<string, Variant>
local variants = {
  -- A table for each thread, in shared memory, or with one group in registers.
  private = {
    template = "aggregate/private.cu",
    space = function(problem)
      return {
        threads = { 128, 256, 512, 1024 },
        rows = { 1, 2, 4, 8, 16 },
        blocks_per_sm = { 0, 1, 2, 4 },
        ahead = { 0, 1 },
        lazy = lazy_values(problem),
      }
    end,
    applies = function(problem, device)
      return 128 * problem.most_groups * problem.query.total_bytes + STATIC_BYTES <= device.shared_bytes
    end,
    fits = function(policy, problem, device)
      return has_room(policy, problem, device, private_geometry(policy, problem, device), 1 + policy.ahead)
    end,
    suits = function(policy, problem, device)
      local is_one_turn = tiles_of(policy, problem) <= math.max(policy.blocks_per_sm * device.sm_count, 1)
      return walk_suits(policy, problem, device, 1) and not (is_one_turn and policy.ahead == 1)
    end,
    geometry = private_geometry,
  },
  -- A table for each block. Where it is narrower than the groups, a block for each slice of them reads the same rows.
  shared = {
    template = "aggregate/shared.cu",
    applies = function(problem)
      return problem.query.group ~= nil
    end,
    space = function(problem)
      return {
        threads = { 256, 512, 1024 },
        rows = { 1, 2, 4, 8, 16 },
        blocks_per_sm = { 0, 1, 2 },
        ahead = { 0, 1 },
        width = widths(problem),
        copies = { 1, 4, 16, 32 },
      }
    end,
    fits = function(policy, problem, device)
      return problem.most_groups // policy.width <= 1 << 16
        and has_room(policy, problem, device, shared_geometry(policy, problem, device), 1 + policy.ahead)
    end,
    suits = function(policy, problem, device)
      local slices = math.max(problem.most_groups // policy.width, 1)
      local rows_read = slices << problem.size_class
      return walk_suits(policy, problem, device, slices)
        and (slices <= 4 or policy.width >= 64 and rows_read <= 1 << 24)
        and (policy.blocks_per_sm == 0 or slices <= device.sm_count)
        and (policy.copies == 1 or slices == 1)
    end,
    geometry = shared_geometry,
  },
  -- The rows of each tile are put in order of their buckets of groups, and then a block takes each bucket.
  split = {
    template = "aggregate/split.cu",
    applies = function(problem)
      return problem.group_class >= 6
    end,
    space = function(problem)
      return {
        threads = { 256, 512, 1024 },
        rows = { 1, 2, 4, 8, 16 },
        blocks_per_sm = { 1, 2, 4 },
        width = widths(problem),
        copies = { 1, 8 },
        spread = problem.query.has_custom and { 1 } or { 1, 4 },
        parts = { 1, 2 },
      }
    end,
    fits = function(policy, problem, device)
      return problem.most_groups // policy.width <= 1 << 24
        and has_room(policy, problem, device, split_geometry(policy, problem, device), 1)
    end,
    suits = function(policy, problem, device)
      local buckets, tiles = problem.most_groups // policy.width, tiles_of(policy, problem)
      local is_widest = 4 * table_bytes(policy, problem) > device.shared_bytes
      return problem.most_groups * problem.query.cell_bytes * 4 > device.shared_bytes
        and (buckets >= 64 and buckets <= 1 << MOST_BUCKET_BITS or buckets > 64 and is_widest)
        and (tiles >= 1 or policy.rows == 1)
        and (tiles <= 4 * device.sm_count or policy.rows * problem.query.row_bytes >= 32 or policy.rows == 16)
        and policy.threads * policy.blocks_per_sm <= 1024
    end,
    geometry = split_geometry,
  },
}

-- ---- The default rule, whose thresholds are Hopper's

-- The shapes of a grid to try in turn, as threads, rows, blocks for each SM, and whether to load ahead.
---@param problem Problem
---@return integer[][]
local function walk_shapes(problem)
  local count, bytes = 1 << problem.size_class, math.max(problem.query.row_bytes, 8) << problem.size_class
  if bytes <= 1 << 15 or count <= 1024 then
    local threads = count > 1024 and 1024 or bytes > 1 << 13 and 512 or 256
    return { { threads, count // threads, 0, 0 }, { 512, count // 512, 0, 0 }, { 256, 4, 0, 0 }, { 128, 4, 0, 0 } }
  end
  local rows = bytes // count > 16 and count <= 1 << 17 and 2 or 4
  local threads = math.min(math.max(count // (128 * rows), 256), 1024)
  local ahead = count > 1 << 19 and problem.most_groups > 1 and 1 or 0
  return {
    { threads, rows, 1, ahead },
    { threads, rows, 1, 0 },
    { 512, rows, 1, 0 },
    { 256, rows, 1, 0 },
    { 128, rows, 1, 0 },
  }
end

---@param problem Problem
---@param add fun(policy: table<string, Word>)
local function prefer_private(problem, add)
  local lazy, bytes = lazy_values(problem), problem.query.row_bytes << problem.size_class
  local shapes = walk_shapes(problem)
  if bytes >= 1 << 26 then
    table.insert(shapes, 1, { 1024, problem.query.row_bytes > 8 and 2 or 4, 2, 0 })
  end
  for _, shape in ipairs(shapes) do
    add({
      variant = "private",
      threads = shape[1],
      rows = shape[2],
      blocks_per_sm = shape[3],
      ahead = shape[4],
      lazy = problem.most_groups == 1 and bytes >= 1 << 23 and lazy[#lazy] or 0,
    })
  end
end

---@param problem Problem
---@param width integer
---@param add fun(policy: table<string, Word>)
local function prefer_shared(problem, width, add)
  local shapes, is_large = walk_shapes(problem), problem.size_class >= 23
  if is_large then
    table.insert(shapes, 1, { 1024, 8, 1, 1 })
  elseif width >= 2048 and shapes[1][3] == 1 then
    table.insert(shapes, 1, { 1024, 4, 1, 1 })
  end
  for _, shape in ipairs(shapes) do
    for _, copies in ipairs(is_large and { 16, 4, 1 } or { 1 }) do
      add({
        variant = "shared",
        threads = shape[1],
        rows = shape[2],
        blocks_per_sm = shape[3],
        ahead = shape[4],
        width = width,
        copies = copies,
      })
    end
  end
end

---@param problem Problem
---@param width integer
---@param add fun(policy: table<string, Word>)
local function prefer_split(problem, width, add)
  local rows = problem.size_class >= 21 and 16 or problem.size_class >= 19 and 8 or 4
  local shapes = { { 512, rows, 2 }, { 1024, rows, 1 }, { 1024, rows // 2, 1 }, { 512, 4, 1 }, { 512, 2, 1 } }
  for _, shape in ipairs(shapes) do
    add({
      variant = "split",
      threads = shape[1],
      rows = shape[2],
      blocks_per_sm = shape[3],
      width = width,
      copies = 1,
      spread = width * 1024 >= problem.most_groups and not problem.query.has_custom and 4 or 1,
      parts = 2,
    })
  end
end

-- The policies that the default rule tries in turn.
---@param problem Problem
---@param device Device
---@return table<string, Word>[]
local function preferences(problem, device)
  local wanted, asked, groups = {}, problem.query, problem.most_groups
  local function add(policy)
    wanted[#wanted + 1] = policy
  end
  local thread_bytes = groups * asked.total_bytes
  if groups == 1 or thread_bytes <= (asked.has_custom and 1024 or #asked.aggregates > 1 and 448 or 128) then
    prefer_private(problem, add)
  end
  local widest = 16
  while 2 * widest * (asked.cell_bytes + asked.scale_bytes * 3 // 2) + STATIC_BYTES <= device.shared_bytes do
    widest = 2 * widest
  end
  widest = math.min(widest, 32768, math.max(groups, 16))
  -- Slices shorten each block's work on its table, and the merge, while the input leaves SMs idle.
  local width = math.min(widest, math.max(groups >> math.max(19 - problem.size_class, 0), groups >> 7, 512))
  local slices = groups // width
  if slices <= 2 or slices << problem.size_class <= 1 << 21 or groups < 64 then
    prefer_shared(problem, width, add)
  end
  prefer_split(problem, math.min(widest, math.max(groups >> 7, 16)), add)
  return wanted
end

-- Any of the preferences is right at any size, and so serves if none suits this one. The last resort is the smallest.
---@param problem Problem
---@param device Device
---@return Policy
local function default(problem, device)
  local wanted = preferences(problem, device)
  for _, sized in ipairs({ problem, setmetatable({ size_class = 0 }, { __index = problem }) }) do
    for _, policy in ipairs(wanted) do
      if family.admits(variants[policy.variant], policy, sized, device) then
        return policy
      end
    end
  end
  local variant = problem.most_groups == 1 and "private" or problem.group_class < 6 and "shared" or "split"
  return { variant = variant, rows = 1, blocks_per_sm = 1 }
end

---@type Family
return {
  variants = variants,
  complete = complete,
  default = default,

  likeness = function(problem)
    local shape = { problem.group_class, problem.row_bytes or 0, problem.result_bytes, problem.filtered or 0 }
    return table.concat(shape, " ")
  end,
}
