-- From a policy of `block`, `gather`, `scatter` or `digits` to all that its templates and its schedule need.

local rooms = require("gen.sort.rooms")
local schedule = require("gen.sort.schedule")

---@class SortGeometry: Geometry
---@field kernels string[] the templates that hold its kernels
---@field shared table<string, integer> each kernel's shared memory
---@field moves boolean some segments may be too long for a block, and move through the buffer
---@field has_giants boolean some are scattered
---@field gathers boolean some are partitioned in tiles, and gathered
---@field has_lists boolean only the device knows how many tiles and tasks there are
---@field samples_in_tiles boolean each tile's block takes the sample for itself
---@field splits_stably boolean
---@field is_bare boolean a block sorts whole keys, with no indices
---@field passes? integer of the variant `digits`
---@field [string] any

local OFFSETS_RUN = 8

-- How full a task is on average, in percent, where bins have one width. Small tasks are meant to keep every SM busy.
---@param fill integer the same where they lie between splitters
---@param capacity integer
---@return integer
local function even_fill(fill, capacity)
  return fill >= 50 and 70 or (fill > 25 or capacity > 8192) and 2 * fill or fill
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
local function constants(policy, problem, device)
  local variant, threads, by_offsets = policy.variant, policy.threads, problem.by == "offsets"
  local is_digits, in_tiles = variant == "digits", policy.sampler == "tiles"
  local capacity, bins, fill = threads * policy.items, policy.bins or 256, policy.fill or 50
  local mean_task, even = capacity * fill // 100, even_fill(fill, capacity)
  local carried_bytes = (is_digits or problem.huge) and problem.indices or 4
  -- A large sample is taken in two halves, of which even keys need only the first.
  local samples = bins * (in_tiles and capacity <= 8192 and 4 or 8)
  local sample_halves = (samples > 4096 or in_tiles and capacity > 8192) and samples >= 2 * threads and 2 or 1
  return {
    threads = threads,
    tile_items = capacity,
    moves = variant ~= "block",
    has_giants = is_digits or variant == "scatter",
    gathers = variant == "gather" or variant == "scatter",
    has_lists = by_offsets or variant == "scatter",
    samples_in_tiles = in_tiles,
    splits_stably = problem.has_payload or is_digits,
    is_bare = not problem.has_payload
      and problem.item.size <= 4
      and (not problem.ties_show or problem.item.size == 4 and variant ~= "block"),
    scale_bytes = problem.item.kind == "float" and 272 or 16,
    passes = is_digits and math.max(problem.item.size, problem.overwrites and 2 or 1) or nil,
    tile_rows = policy.tile or policy.items,
    tile = threads * (policy.tile or policy.items),
    bins = bins,
    sample_rows = math.max(samples // threads, 1),
    sample_halves = sample_halves,
    mean_task = mean_task,
    mean_even_task = capacity * even // 100,
    digit_bits = capacity > 2048 and 9 or 8,
    spread_run = (even > 50 or even == 50 and problem.item.kind == "float") and 28 or 20, -- floats' bins vary more
    most_pieces = math.max(threads, bins, 512),
    run = OFFSETS_RUN,
    count_blocks = problem.item.size < 8 and 1024 // threads or 1,
    network_run = not is_digits and variant ~= "scatter" and threads <= 256 and policy.items >= 8 and 4 or 1,
    least_giant = is_digits and capacity + 1 or variant == "scatter" and (bins - 1) * mean_task + 1 or 1 << 62,
    margin_tasks = 4 * device.sm_count,
    carried_bytes = carried_bytes,
    staged_bytes = math.max(problem.slice_bytes, carried_bytes),
    kernels = { "finish" },
    shared = {},
  }
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return SortGeometry
return function(policy, problem, device)
  local shape = constants(policy, problem, device)
  for _, kernel in ipairs({
    { "triage", problem.by == "offsets" },
    { "sample", shape.gathers and not shape.samples_in_tiles },
    { "scatter", shape.has_giants },
    { "partition", shape.gathers },
  }) do
    shape.kernels[#shape.kernels + 1] = kernel[2] and kernel[1] or nil
  end

  local shared, is_wide = rooms.of(policy, problem, shape), problem.item.size == 8
  local tile_registers = 32 + shape.tile_rows * (is_wide and 3 or 2)
  local task_registers = 40 + policy.items * (is_wide and 8 or 5) // 4
  shape.shared = shared
  shape.min_blocks = resident_blocks(policy.threads, tile_registers, shared.partition, device)
  shape.finish_blocks = resident_blocks(policy.threads, task_registers, shared.finish, device)
  shape.steps, shape.shared_bytes = schedule(policy, problem, device, shape), 0
  for _, step in ipairs(shape.steps) do
    shape.shared_bytes = math.max(shape.shared_bytes, step.shared_bytes or 0)
  end
  return shape
end
