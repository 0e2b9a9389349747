-- Aggregate: the rows of a table that pass a filter, combined by group. gen/query.lua reads what is asked for.
--
-- A problem has up to 2^group_class groups. `unaligned` says that some column cannot be loaded in vectors, and `huge`
-- that there are 2^32 rows or more. Its other fields tell which queries are alike.

local default = require("gen.aggregate_default")
local histogram = require("gen.families.histogram")
local query = require("gen.query")
local tables = require("gen.aggregate_tables")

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

-- Those of a block's table.
---@param problem Problem
---@return integer[]
local function widths(problem)
  return powers(16, math.min(problem.most_groups, tables.most_width))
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
    and resident * (geometry.shared_bytes + tables.static_bytes) <= device.shared_bytes
    and (policy.rows == 1 or words <= math.min(65536 // threads, 255) * 5 // 8)
end

---@param policy Policy
---@param problem Problem
---@return number
local function tiles_of(policy, problem)
  return (1 << problem.size_class) / (policy.threads * policy.rows)
end

-- Small inputs are a matter of short chains, and large ones of bytes in flight. The thresholds here and in each `suits`
-- are Hopper's.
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
        lazy = problem.lazy_values,
      }
    end,
    applies = function(problem, device)
      return 128 * problem.most_groups * problem.query.total_bytes + tables.static_bytes <= device.shared_bytes
    end,
    fits = function(policy, problem, device)
      return has_room(policy, problem, device, tables.private_geometry(policy, problem, device), 1 + policy.ahead)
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
    space = function(problem)
      return {
        threads = { 256, 512, 1024 },
        rows = { 1, 2, 4, 8 },
        blocks_per_sm = { 0, 1, 2 },
        ahead = { 0, 1 },
        width = widths(problem),
        copies = { 1, 4, 16, 32 },
      }
    end,
    fits = function(policy, problem, device)
      return problem.most_groups // policy.width <= (policy.copies == 1 and 4096 or 2)
        and has_room(policy, problem, device, tables.shared_geometry(policy, problem, device), 1 + policy.ahead)
    end,
    suits = function(policy, problem, device)
      local slices = math.max(problem.most_groups // policy.width, 1)
      local rows_read = slices << problem.size_class
      return walk_suits(policy, problem, device, slices)
        and (slices <= 4 or policy.width >= 64 and rows_read <= 1 << 24)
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
      return problem.most_groups // policy.width <= 1 << 26
        and policy.threads * policy.blocks_per_sm <= 1024
        and has_room(policy, problem, device, tables.split_geometry(policy, problem, device), 1)
    end,
    suits = function(policy, problem, device)
      local buckets, tiles = problem.most_groups // policy.width, tiles_of(policy, problem)
      local is_widest = 4 * tables.table_bytes(policy, problem) > device.shared_bytes
      return problem.most_groups * problem.query.cell_bytes * 4 > device.shared_bytes
        and (buckets >= 32 and buckets <= tables.most_buckets or buckets > 32 and is_widest)
        and (tiles >= 1 or policy.rows == 1)
        and (tiles <= 4 * device.sm_count or policy.rows * problem.query.row_bytes >= 32 or policy.rows == 16)
    end,
    geometry = tables.split_geometry,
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
