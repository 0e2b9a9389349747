-- Sort: its variants, their spaces and the default rule. docs/sort.md has the algorithms.

local family = require("gen.family")
local formula = require("gen.formula")
local rooms = require("gen.sort.rooms")
local schedule = require("gen.sort.schedule")

-- What templates/sort/ and gen/sort/ know of a policy.
---@class SortGeometry: Geometry
---@field kernels string[] the templates that hold its kernels
---@field shared table<string, integer> each kernel's shared memory
---@field moves boolean some segments may be too long for a block, and move through the buffer
---@field has_giants boolean some are scattered
---@field gathers boolean some are partitioned in tiles, and gathered
---@field has_lists boolean only the device knows how many tiles and tasks there are
---@field samples_in_tiles boolean each tile's block takes the sample for itself
---@field splits_stably boolean
---@field passes? integer of the variant `digits`
---@field width_bits? integer a row of up to 2^width_bits items is sorted by a network
---@field [string] any

local LONGEST_NETWORK, LONGEST_BLOCK = 2048, 16384
local OFFSETS_RUN = 8

---@param number integer
---@return integer
local function log2(number)
  return number > 1 and 1 + log2(number // 2) or 0
end

---@param problem Problem
local function complete(problem)
  local size, values = problem.item.size, problem.values or 0
  problem.has_payload = values > 0 or problem.indices ~= nil
  problem.ties_show = problem.has_payload or problem.item.kind == "float"
  problem.unit_bytes = values == 0 and 4 or problem.value_align or (values | 8) & -(values | 8)
  problem.slice_bytes = math.max(problem.unit_bytes, 4)
  -- Of an entry in sort/short.cu.
  problem.entry_bytes = math.max(problem.has_payload and 2 * size or size, 4)
end

-- How many blocks an SM has room for, which tells the compiler how many registers it may use.
---@param threads integer
---@param registers integer that a thread needs
---@param bytes integer of shared memory
---@param device Device
---@return integer
local function resident_blocks(threads, registers, bytes, device)
  return math.max(1, math.min(65536 // (threads * math.max(registers, 64)), device.shared_bytes // (bytes + 1024)))
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return SortGeometry
local function geometry(policy, problem, device)
  local variant, threads, by_offsets = policy.variant, policy.threads, problem.by == "offsets"
  local is_digits, gathers = variant == "digits", variant == "gather" or variant == "scatter"
  local capacity, bins = threads * policy.items, policy.bins or 256
  local mean_task = capacity * (policy.fill or 50) // 100
  local carried_bytes = is_digits and problem.indices or 4
  local run = by_offsets and OFFSETS_RUN or policy.run or variant == "gather" and 1024 // threads or 0
  ---@type SortGeometry
  local shape = {
    threads = threads,
    tile_rows = policy.tile or policy.items,
    tile = threads * (policy.tile or policy.items),
    tile_items = capacity,
    ahead = policy.ahead or 0,
    mean_even_task = capacity * (policy.even or policy.fill or 50) // 100,
    digit_bits = policy.digit_bits or capacity > 4096 and 9 or 8,
    moves = variant ~= "block",
    has_giants = is_digits or variant == "scatter",
    gathers = gathers,
    has_lists = by_offsets or variant == "scatter",
    samples_in_tiles = policy.sampler == "tiles",
    splits_stably = problem.ties_show or is_digits,
    passes = is_digits and (problem.overwrites and 2 or problem.item.size) or nil,
    width_bits = not by_offsets and run > 0 and log2(threads * run) or nil,
    run = run,
    lean = policy.lean or 25,
    spread_run = policy.spread or (policy.even or policy.fill or 50) > 50 and 28 or 20,
    bins = bins,
    mean_task = mean_task,
    sample_rows = policy.samples or 1,
    most_pieces = math.max(threads, variant == "gather" and 1024 or 512),
    least_giant = is_digits and capacity + 1 or variant == "scatter" and (bins - 1) * mean_task + 1 or 1 << 62,
    margin_tasks = 4 * device.sm_count,
    carried_bytes = carried_bytes,
    staged_bytes = math.max(problem.slice_bytes, carried_bytes),
    kernels = { "finish" },
    shared = {},
  }
  for _, kernel in ipairs({
    { "rows", shape.width_bits },
    { "triage", by_offsets },
    { "sample", gathers and not shape.samples_in_tiles },
    { "scatter", shape.has_giants },
    { "partition", gathers },
  }) do
    shape.kernels[#shape.kernels + 1] = kernel[2] and kernel[1] or nil
  end
  shape.shared = rooms.of(policy, problem, shape)
  local is_wide = problem.item.size == 8
  local tile_registers, task_registers = 32 + shape.tile_rows * (is_wide and 3 or 2), 40 + policy.items * (is_wide and 8 or 5) // 4
  shape.min_blocks = resident_blocks(threads, tile_registers, shape.shared[gathers and "partition" or "scatter"], device)
  shape.finish_blocks = policy.blocks or resident_blocks(threads, task_registers, shape.shared.finish, device)
  shape.steps, shape.shared_bytes = schedule(policy, problem, device, shape), 0
  for _, step in ipairs(shape.steps) do
    shape.shared_bytes = math.max(shape.shared_bytes, step.shared_bytes or 0)
  end
  return shape
end

---@param policy Policy
---@param problem Problem
---@return Geometry
local function network_geometry(policy, problem)
  local width = math.max(problem.row, policy.run)
  local bytes, block_rows = rooms.short(policy.threads, policy.run, problem), policy.threads * policy.run // width
  return {
    threads = policy.threads,
    tile_items = policy.threads * policy.run,
    blocks = function(_, rows)
      return formula.min(formula.ceil_div(rows, block_rows), 1 << 30)
    end,
    shared_bytes = bytes,
    shared = { short = bytes },
    run = policy.run,
    width_bits = log2(width),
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

---@param policy Policy
---@param problem Problem
---@return boolean
local function fits(policy, problem)
  local capacity = policy.threads * policy.items
  return capacity <= LONGEST_BLOCK
    and policy.threads * (policy.tile or 1) <= LONGEST_BLOCK
    and (policy.bins or 0) <= policy.threads * math.min(policy.samples or 0, 4)
    and (policy.variant ~= "block" or capacity >= problem.row)
end

---@type table<string, Variant>
local variants = {
  tally = require("gen.sort.tally"),
  network = {
    template = "sort/rows.cu",
    space = { threads = { 64, 128, 256, 512, 1024 }, run = { 1, 2, 4, 8, 16, 32 } },
    applies = function(problem)
      return not may_be_long(problem)
    end,
    fits = function(policy, problem)
      return policy.threads * policy.run >= problem.row
        and policy.run * problem.entry_bytes <= math.min(128, 65536 // policy.threads)
    end,
    geometry = network_geometry,
  },
  block = {
    template = "sort/sort.cu",
    space = { threads = { 128, 256, 512, 1024 }, items = { 4, 8, 16, 32 } },
    applies = function(problem)
      return problem.row ~= nil and problem.row >= 256 and problem.row <= LONGEST_BLOCK
    end,
    fits = fits,
    geometry = geometry,
  },
  gather = {
    template = "sort/sort.cu",
    space = function(problem)
      return {
        threads = { 256, 512 },
        items = { 4, 8, 16 },
        tile = { 4, 8, 16 },
        bins = { 64, 256, 512 },
        samples = { 2, 8 },
        fill = { 25, 50 },
        sampler = problem.by ~= "offsets" and { "kernel", "tiles" } or nil,
      }
    end,
    applies = can_sample,
    suits = function(policy, problem)
      local longest = math.min(problem.row or math.maxinteger, 1 << problem.size_class)
      return longest <= policy.bins * policy.threads * policy.items * 6 // 10
    end,
    fits = fits,
    geometry = geometry,
  },
  scatter = {
    template = "sort/sort.cu",
    space = {
      threads = { 256, 512 },
      items = { 4, 8, 16 },
      tile = { 4, 8, 16 },
      bins = { 128, 512 },
      samples = { 8, 16 },
    },
    applies = can_sample,
    fits = fits,
    geometry = geometry,
  },
  digits = {
    template = "sort/sort.cu",
    space = { threads = { 256, 512 }, items = { 8, 16 }, tile = { 8, 16 } },
    applies = may_be_long,
    fits = fits,
    geometry = geometry,
  },
}

---@type Family
return {
  variants = variants,
  complete = complete,

  default = function(problem, device)
    local longest = math.min(problem.row or math.maxinteger, 1 << (problem.size_class > 0 and problem.size_class or 28))
    if not may_be_long(problem) then
      return { variant = "network", threads = problem.row > 1024 and 512 or 256, run = 4 }
    end
    local variant = problem.huge and "digits" or longest > 1 << 18 and "scatter" or "gather"
    for _, shape in ipairs({ { 512, 16 }, { 256, 16 }, { 256, 8 } }) do
      local policy = { variant = variant, threads = shape[1], items = shape[2], tile = shape[2] }
      if variant ~= "digits" then
        policy.bins, policy.samples = 512, 8
      end
      if variant == "gather" then
        policy.fill, policy.sampler = 25, problem.by ~= "offsets" and "tiles" or nil
      end
      if family.admits(variants[variant], policy, problem, device) then
        return policy
      end
    end
    error("no sort fits this device", 0)
  end,

  likeness = function(problem)
    local fields = { problem.item.size, problem.ties_show, problem.values or 0, problem.indices or 0, problem.row or 0 }
    fields[2] = tostring(fields[2])
    return table.concat(fields, " ") .. (problem.by or "") .. (problem.huge or "")
  end,
}
