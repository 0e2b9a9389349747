-- Aggregate: the rows of a table that pass a filter, combined by group. gen/aggregate/query.lua reads the query.
--
-- A problem has up to 2^group_class groups. `unaligned` says that some column cannot be loaded in vectors, and `huge`
-- that there are 2^32 rows or more. Its other fields tell which queries are alike.

local default = require("gen.aggregate.default")
local histogram = require("gen.families.histogram")
local query = require("gen.aggregate.query")
local split_geometry = require("gen.aggregate.split")
local tables = require("gen.aggregate.tables")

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
  local where = problem.query and problem.query.where
  problem.lazy_values = not where and { 0 } or #where.terms == 1 and { 0, 1 } or { 0, 1, 2 }
  ---@diagnostic disable-next-line: missing-fields
  problem.operator = {} -- block/keys.cu asks it only about what no aggregate needs
end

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

-- The values of `width`: the groups in a block's table.
---@param problem Problem
---@param last? string
---@return Word[]
local function widths(problem, last)
  local list = powers(16, math.min(problem.most_groups, tables.most_width)) --[[@as Word[] ]]
  list[#list + 1] = last
  return list
end

-- The values of `cluster`. A cluster takes the place of a lone block, under `blocks_per_sm=0`.
---@param device Device
---@return integer[]
local function clusters(device)
  return device.arch >= 90 and { 1, 2, 4, 8 } or { 1 }
end

---@param device Device
---@return integer[]
local function aheads(device)
  return device.arch >= 90 and { 0, 1 } or { 0 }
end

-- Whether the blocks of an SM have room, and a thread has the registers for its rows.
---@param policy Policy
---@param problem Problem
---@param device Device
---@param geometry Geometry
---@return boolean
local function has_room(policy, problem, device, geometry)
  local resident = math.max(policy.blocks_per_sm, 1)
  local threads = resident * policy.threads
  local is_split = policy.variant == "split" or policy.variant == "sparse" -- which hold every aggregate's operands
  local words = policy.rows * math.max(problem.query.row_bytes, is_split and 4 + problem.query.partial_bytes or 4) // 4
  return threads <= (device.arch == 75 and 1024 or device.arch % 10 == 0 and device.arch < 110 and 2048 or 1536)
    and (policy.blocks_per_sm == 0 or (policy.cluster or 1) == 1)
    and resident * (geometry.shared_bytes + tables.static_bytes) <= device.shared_bytes
    and (policy.rows == 1 or words <= math.min(65536 // threads, 255) * 5 // 8)
end

---@param policy Policy
---@param problem Problem
---@return number
local function tiles_of(policy, problem)
  return (1 << problem.size_class) / (policy.threads * policy.rows)
end

-- A small input needs a short chain of instructions, and a large one many bytes in flight. The thresholds here and in
-- each `suits` are Hopper's.
---@param policy Policy
---@param problem Problem
---@param device Device
---@param slices integer
---@return boolean
local function walk_suits(policy, problem, device, slices)
  local tiles = tiles_of(policy, problem)
  if policy.blocks_per_sm == 0 then
    return tiles <= 8 * policy.cluster and (tiles >= policy.cluster or policy.rows * policy.cluster == 1)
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
    space = function(problem, device)
      return {
        cluster = clusters(device),
        threads = { 128, 256, 512, 1024 },
        rows = { 1, 2, 4, 8, 16 },
        blocks_per_sm = { 0, 1, 2, 4 },
        ahead = aheads(device),
        lazy = problem.lazy_values,
      }
    end,
    applies = function(problem, device)
      return 128 * problem.most_groups * problem.query.total_bytes + tables.static_bytes <= device.shared_bytes
    end,
    fits = function(policy, problem, device)
      return has_room(policy, problem, device, tables.private_geometry(policy, problem, device))
    end,
    suits = function(policy, problem, device)
      local is_one_turn = tiles_of(policy, problem) <= math.max(policy.blocks_per_sm * device.sm_count, 1)
      return walk_suits(policy, problem, device, 1) and not (is_one_turn and policy.ahead == 1)
    end,
    geometry = tables.private_geometry,
  },
  -- A table for each block. Where it is narrower than the groups, a block for each slice of them reads the same rows.
  shared = {
    template = "aggregate/shared.cu",
    applies = function(problem)
      return problem.query.group ~= nil
    end,
    space = function(problem, device)
      return {
        cluster = clusters(device),
        threads = { 256, 512, 1024 },
        rows = { 1, 2, 4, 8, 16 },
        blocks_per_sm = { 0, 1, 2 },
        ahead = aheads(device),
        width = widths(
          problem,
          problem.most_groups * problem.query.cell_bytes > device.shared_bytes // 2 and "full" or nil
        ),
        copies = { 1, 4, 16, 32 },
      }
    end,
    fits = function(policy, problem, device)
      return (policy.width ~= "full" or policy.copies == 1 and policy.blocks_per_sm == 1)
        and problem.most_groups // tables.width_of(policy, problem, device) <= (policy.copies == 1 and 4096 or 2)
        and has_room(policy, problem, device, tables.shared_geometry(policy, problem, device))
    end,
    suits = function(policy, problem, device)
      local width = tables.width_of(policy, problem, device)
      local slices = math.max(problem.most_groups // width, 1)
      local rows_read = slices << problem.size_class
      return walk_suits(policy, problem, device, slices)
        and (slices <= 4 or width >= 64 and rows_read <= 1 << 24)
        and (policy.blocks_per_sm == 0 or slices <= device.sm_count)
    end,
    geometry = tables.shared_geometry,
  },
  -- The rows of each tile are put in order of their buckets of groups, and then a block takes each bucket.
  split = {
    template = "aggregate/split.cu",
    applies = function(problem)
      return problem.group_class >= 6
    end,
    space = function(problem, device)
      return {
        threads = { 128, 256, 512, 1024 },
        rows = { 1, 2, 4, 8, 16 },
        blocks_per_sm = { 1, 2, 4 },
        ahead = aheads(device),
        width = widths(problem),
      }
    end,
    fits = function(policy, problem, device)
      return policy.threads * policy.blocks_per_sm <= 1024
        and has_room(policy, problem, device, split_geometry(policy, problem, device))
    end,
    suits = function(policy, problem, device)
      local tiles, own_groups =
        tiles_of(policy, problem), problem.most_groups / (policy.blocks_per_sm * device.sm_count)
      local is_wide = 4 * policy.blocks_per_sm * tables.table_bytes(policy, problem) > device.shared_bytes
      return problem.most_groups * problem.query.cell_bytes * 8 > device.shared_bytes
        and (policy.width < 2 * own_groups or policy.width == 16)
        and (policy.width >= own_groups or is_wide)
        and (tiles >= 1 or policy.rows == 1)
        and (tiles <= 4 * device.sm_count or policy.rows * problem.query.row_bytes >= 32 or policy.rows == 16)
    end,
    geometry = split_geometry,
  },
  -- Likewise, but every output is first set to the identity, and a block has a hash table of the groups that occur.
  sparse = {
    template = "aggregate/split.cu",
    applies = function(problem)
      return problem.group_class >= 6 and not problem.huge
    end,
    space = {
      threads = { 256, 512, 1024 },
      rows = { 1, 2, 4, 8, 16 },
      blocks_per_sm = { 1 },
      ahead = { 0 },
      width = powers(1024, 8192),
    },
    fits = function(policy, problem, device)
      local geometry = split_geometry(policy, problem, device)
      return geometry.counters * geometry.bucket_groups <= 1 << 32 and has_room(policy, problem, device, geometry)
    end,
    suits = function(policy, problem, device)
      local own_rows = (1 << problem.size_class) / device.sm_count
      return problem.group_class >= math.max(problem.size_class + 2, 17)
        and policy.width >= 2 * own_rows
        and policy.width <= math.max(32 * own_rows, 1024)
        and (tiles_of(policy, problem) >= 1 or policy.rows == 1)
    end,
    geometry = split_geometry,
  },
}

---@type Family
return {
  variants = variants,
  complete = complete,
  default = function(problem, device)
    return default(variants, problem, device)
  end,

  likeness = function(problem)
    local shape = { problem.group_class, problem.row_bytes or 0, problem.result_bytes, problem.filtered or 0 }
    return table.concat(shape, " ")
  end,
}
