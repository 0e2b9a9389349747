-- The steps and buffers of a sort. Which steps a call needs follows from its sizes: the others get no blocks, and their
-- buffers no bytes. templates/sort/work.cu explains the lists.

local formula = require("gen.formula")
local steps = require("gen.steps")

local ceil_div, min, max = formula.ceil_div, formula.min, formula.max
local items, segments = steps.items, steps.units
local length = formula.input({ name = "length", input = 3 }) -- of the longest segment, or with offsets the count

local MOST_BLOCKS, CHUNKS_PER_SM = 1 << 30, 8
local FEW_SEGMENTS_PER_SM = 4 -- up to this many segments get a block each, however short they are

-- The buffers in the order of the kernels' parameters, each with the bytes of one entry.
---@param problem Problem
---@param shape SortGeometry
---@return { [1]: string, [2]: integer }[]
local function buffer_entries(problem, shape)
  local size, position = problem.item.size, problem.huge and 8 or 4
  local ordinal = math.max(size, 4)
  return {
    { "keys", size },
    { "values", problem.values or 0 },
    { "indices", problem.indices and shape.carried_bytes or 0 },
    { "spare_keys", size },
    { "lengths", 32 },
    { "giants", 24 },
    { "chunk_giants", 4 },
    { "splitters", shape.bins * ordinal + 16 + shape.scale_bytes },
    { "tile_counts", shape.bins * 4 },
    { "chunk_counts", shape.bins * position },
    { "totals", shape.bins * position },
    { "ranges", 16 },
    { "tiles", 32 },
    { "lasts", ordinal },
    { "scales", shape.scale_bytes },
    { "piece_starts", 2 * shape.bins },
    { "tasks", problem.huge and 48 or 32 },
  }
end

-- 1 if `size` is above `limit`, and else 0.
---@param size Amount
---@param limit integer
---@return Amount
local function above(size, limit)
  return min(size // (limit + 1), 1)
end

-- A schedule as it is being written.
---@class Draft
---@field policy Policy
---@field problem Problem
---@field shape SortGeometry
---@field sms integer
---@field capacity integer
---@field entries table<string, Amount?> of the buffers
---@field chunk_tiles Amount
---@field launches { [1]: string, [2]: Amount, [3]: Amount }[] each a kernel, its blocks and its stage

---@param draft Draft
---@param kernel string
---@param blocks Amount
---@param stage? Amount
local function launch(draft, kernel, blocks, stage)
  draft.launches[#draft.launches + 1] = { kernel, blocks, stage or 0 }
end

-- Gives room for the items between kernels, if `needed` is 1.
---@param draft Draft
---@param needed Amount
local function hold_items(draft, needed)
  local passes, held = draft.shape.passes, items * needed
  if passes ~= 1 then
    draft.entries.keys, draft.entries.values, draft.entries.indices = held, held, held
  end
  draft.entries.spare_keys = passes and passes > 2 and draft.problem.no_keys and held or nil
end

-- Adds the steps that scatter up to `giants` giants.
---@param draft Draft
---@param giants Amount
local function scatter(draft, giants)
  local shape, entries = draft.shape, draft.entries
  local by_offsets, row_tiles = draft.problem.by == "offsets", ceil_div(length, shape.tile)
  local wanted = ceil_div(items, shape.tile * draft.sms * CHUNKS_PER_SM)
  draft.chunk_tiles = max(min(wanted, by_offsets and 32 or min(row_tiles, 1 << 16)), 1)
  local chunks, tiles = giants * ceil_div(row_tiles, draft.chunk_tiles), giants * row_tiles
  if by_offsets then
    tiles = row_tiles * min(giants, 1) + giants
    chunks = tiles // draft.chunk_tiles + giants
    entries.giants, entries.chunk_giants = giants, chunks
  end
  entries.tile_counts = tiles
  entries.chunk_counts, entries.totals = chunks, giants
  if not shape.passes then
    entries.splitters = giants
    launch(draft, "sample", min(giants, 8 * draft.sms), 0)
  end
  for pass = 0, (shape.passes or 1) - 1 do
    launch(draft, "count", chunks, pass)
    launch(draft, "add_up", min(giants * (shape.bins // 4), 4 * draft.sms), pass)
    launch(draft, "scatter", min(tiles, MOST_BLOCKS), pass)
  end
end

-- The steps that partition ranges whose number only the device knows. Gives how many tasks there may be.
---@param draft Draft
---@param buckets Amount at most so many come from giants
---@param long Amount at most so many need partitioning
---@return Amount
local function partition_listed(draft, buckets, long)
  local any = min(long, 1)
  local full_tiles = items // draft.shape.tile * any
  draft.entries.tiles, draft.entries.piece_starts = full_tiles + long, full_tiles + long
  launch(draft, "sample", min(buckets + long, 8 * draft.sms), 1)
  launch(draft, "partition", full_tiles + min(long, 4 * draft.sms), full_tiles + long)
  return items // draft.shape.mean_task * any + long + buckets
end

---@param draft Draft
local function plan_rows(draft)
  local shape, entries = draft.shape, draft.entries
  local is_long = shape.moves and above(length, draft.capacity) or 0
  launch(draft, "finish", min(segments, MOST_BLOCKS) * (1 - is_long))
  if not shape.moves then
    return
  end

  local rows = segments * is_long
  hold_items(draft, is_long)
  if shape.has_giants then
    scatter(draft, rows)
  end
  if shape.has_lists then
    local buckets = rows * min(length // (16 * shape.mean_task) + 6, shape.bins)
    entries.lengths, entries.tasks = is_long, partition_listed(draft, buckets, buckets)
    launch(draft, "finish", entries.tasks - buckets, entries.tasks)
  elseif shape.gathers then
    local tiles = rows * ceil_div(length, shape.tile)
    entries.piece_starts, entries.tasks = tiles, rows * min(ceil_div(length, shape.mean_task), shape.bins - 1)
    if not shape.samples_in_tiles then
      entries.tiles = tiles
      launch(draft, "sample", rows, 1)
    end
    launch(draft, "partition", tiles, tiles)
    launch(draft, "finish", entries.tasks, entries.tasks)
  end
  entries.lasts = not shape.samples_in_tiles and entries.tasks or nil
end

---@param draft Draft
local function plan_offsets(draft)
  local shape, entries, sms = draft.shape, draft.entries, draft.sms
  local has_long = above(items, draft.capacity)
  local needs_lists = max(has_long, above(segments, FEW_SEGMENTS_PER_SM * sms))
  entries.lengths = needs_lists
  launch(draft, "clear", needs_lists)
  launch(draft, "finish", (segments + 2) * (1 - needs_lists))

  -- A block takes segments of about 8192 items in all, or fewer so that every SM has several blocks.
  local most = min(8192 // max(items // max(segments, 1), 1), ceil_div(segments, 4 * sms))
  local taken = min(max(most, 8), shape.threads)
  launch(draft, "triage", (min(ceil_div(segments, taken), MOST_BLOCKS) + 1) * needs_lists, taken)

  hold_items(draft, has_long)
  local giants = shape.has_giants and min(items // shape.least_giant, segments) or 0
  if shape.has_giants then
    scatter(draft, giants)
  end
  local tasks = min(segments, items // (32 * shape.run + 1)) + 2 * shape.margin_tasks
  if shape.gathers then
    local buckets = giants * shape.bins
    entries.ranges = min(items // (draft.capacity + 1), segments)
    tasks = tasks + partition_listed(draft, buckets, min(items // (draft.capacity + 1), segments + buckets))
    entries.lasts = tasks * has_long
  end
  entries.tasks = tasks * needs_lists
  launch(draft, "finish", min(entries.tasks, items // shape.mean_task + 2 * sms), entries.tasks)
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@param shape SortGeometry
---@return Step[]
return function(policy, problem, device, shape)
  ---@type Draft
  local draft = {
    policy = policy,
    problem = problem,
    shape = shape,
    sms = device.sm_count,
    capacity = policy.threads * policy.items,
    entries = {},
    chunk_tiles = 0,
    launches = {},
  }
  local plan = problem.by == "offsets" and plan_offsets or plan_rows
  plan(draft)
  draft.entries.scales = draft.entries.tiles

  ---@type Step[], (Passed|Buffer|Amount)[]
  local list, shared = {}, { steps.struct }
  for _, entry in ipairs(buffer_entries(problem, shape)) do
    local name, bytes = entry[1], (draft.entries[entry[1]] or 0) * entry[2]
    shared[#shared + 1] = bytes ~= 0 and { name = name, bytes = bytes } or 0
  end
  shared[#shared + 1] = draft.chunk_tiles
  for _, launched in ipairs(draft.launches) do
    local kernel, arguments = launched[1], { table.unpack(shared) }
    arguments[#arguments + 1] = launched[3]
    list[#list + 1] = {
      kernel = "wt_sort_" .. kernel,
      grid = { launched[2] },
      block = { policy.threads },
      arguments = arguments,
      shared_bytes = shape.shared[kernel],
      persistent = kernel == "scatter" and 1 or nil,
      dependent = device.arch >= 90,
    }
  end
  return list
end
