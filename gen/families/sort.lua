-- Sort: its variants and their spaces. docs/sort.md has the algorithms.

local default = require("gen.sort.default")
local formula = require("gen.formula")
local geometry = require("gen.sort.geometry")
local rooms = require("gen.sort.rooms")

local LONGEST_NETWORK, LONGEST_BLOCK = 2048, 16384

---@param problem Problem
local function complete(problem)
  local size, values = problem.item.size, problem.values or 0
  problem.has_payload = values > 0 or problem.indices ~= nil
  problem.ties_show = problem.has_payload or problem.item.kind == "float"
  problem.has_wide_floats = problem.item.kind == "float" and size >= 4
  problem.unit_bytes = values == 0 and 4 or problem.value_align or (values | 8) & -(values | 8)
  problem.slice_bytes = math.max(problem.unit_bytes, 4)
  problem.slice_units = problem.slice_bytes // problem.unit_bytes
  problem.entry_bytes = math.max(problem.has_payload and 2 * size or size, 4) -- in sort/short.cu
end

---@param policy Policy
---@param problem Problem
---@return Geometry
local function network_geometry(policy, problem)
  local width, slots = math.max(problem.row, policy.run), policy.threads * policy.run
  local bytes = rooms.short(policy.threads, policy.run, problem)
  return {
    threads = policy.threads,
    tile_items = slots,
    blocks = function(_, rows)
      return formula.min(formula.ceil_div(rows, slots // width), 1 << 30)
    end,
    shared_bytes = bytes,
    shared = { short = bytes },
    run = policy.run,
    width_bits = math.floor(math.log(width, 2) + 0.5),
    carried_bytes = 4,
    staged_bytes = problem.slice_bytes,
  }
end

---@param problem Problem
---@return boolean
local function may_be_long(problem)
  return (problem.row or math.huge) > LONGEST_NETWORK
end

---@param problem Problem
---@return boolean
local function can_sample(problem)
  return may_be_long(problem) and not problem.huge
end

-- The most items that a segment may have.
---@param problem Problem
---@return integer
local function longest(problem)
  return problem.large and 1 << 30 or math.min(problem.row or math.maxinteger, 1 << problem.size_class)
end

-- About the most items that one level of bins divides into tasks that seldom overflow.
---@param policy Policy
---@return integer
local function reach(policy)
  return policy.bins * policy.threads * policy.items * (policy.fill + 1) // 100
end

---@type table<string, Variant>
local variants = {
  network = {
    template = "sort/rows.cu",
    space = { threads = { 64, 128, 256, 512 }, run = { 2, 4, 8, 16, 32 } },
    applies = function(problem)
      return not may_be_long(problem)
    end,
    fits = function(policy, problem)
      local bytes = policy.run * problem.entry_bytes
      return policy.threads * policy.run >= problem.row and bytes <= 128
    end,
    geometry = network_geometry,
  },

  block = {
    template = "sort/sort.cu",
    space = { threads = { 128, 256, 512 }, items = { 4, 8, 16, 32 } },
    applies = function(problem)
      return problem.row ~= nil and problem.row >= 256 and problem.row <= LONGEST_BLOCK
    end,
    fits = function(policy, problem)
      local capacity = policy.threads * policy.items
      return capacity >= problem.row and capacity <= 4 * problem.row
    end,
    geometry = geometry,
  },

  -- `items` and `tile` are what a thread holds of a task and of a tile, and `fill` how full a task is, in percent.
  gather = {
    template = "sort/sort.cu",
    space = function(problem)
      return {
        threads = { 256, 512 },
        items = { 4, 8, 16, 24, 32 },
        tile = { 4, 8, 16, 32 },
        bins = { 64, 128, 256, 512, 1024 },
        fill = { 25, 33, 50 },
        sampler = problem.by ~= "offsets" and { "kernel", "tiles" } or nil,
      }
    end,
    applies = can_sample,
    fits = function(policy)
      return policy.tile <= 2 * policy.items
        and policy.items <= 4 * policy.tile
        and (policy.sampler ~= "tiles" or policy.tile <= 16 and policy.bins <= 512 and policy.fill < 50)
    end,
    suits = function(policy, problem)
      local is_ample = policy.bins > 64 and reach(policy) >= 8 * longest(problem)
      return longest(problem) <= reach(policy)
        and not is_ample
        and (policy.sampler ~= "tiles" or problem.size_class <= 21)
    end,
    geometry = geometry,
  },

  scatter = {
    template = "sort/sort.cu",
    space = {
      threads = { 256, 512 },
      items = { 4, 16, 24, 32 },
      tile = { 8, 16, 24, 32 },
      bins = { 64, 256, 512, 1024 },
      fill = { 33, 50 },
    },
    applies = function(problem)
      return may_be_long(problem) and (not problem.huge or problem.has_payload)
    end,
    fits = function(policy)
      return policy.tile <= 2 * policy.items
    end,
    -- Buckets from splitters vary in size, so each level needs room to spare.
    suits = function(policy, problem)
      if problem.huge then
        return policy.bins == 1024
      end
      return longest(problem) >= 1 << 20
        and longest(problem) <= reach(policy) * policy.bins * 3 // 8
        and policy.bins > 64
    end,
    geometry = geometry,
  },

  digits = {
    template = "sort/sort.cu",
    space = { threads = { 256, 512 }, items = { 8, 16 }, tile = { 8, 16, 32 } },
    applies = may_be_long,
    geometry = geometry,
  },

  sieve = require("gen.sort.sieve"),
  tally = require("gen.sort.tally"),
}

---@type Family
return {
  variants = variants,
  complete = complete,

  default = function(problem, device)
    return default(variants, problem, device)
  end,

  likeness = function(problem)
    local payload = ("%d %d %s"):format(problem.values or 0, problem.indices or 0, problem.ties_show)
    local segments = ("%s %s %s %s"):format(problem.by, problem.row, problem.large, problem.huge)
    return ("%d %s %s"):format(problem.item.size, payload, segments)
  end,
}
