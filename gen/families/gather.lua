-- Gather: the rows of one or more columns that an array of indices names.
--
-- A problem's `type` is that of the indices, and gen/columns.lua has the fields of its columns. Their size class is
-- `longer` above the indices', or `shorter` below it. `huge` says that they have 2^32 items or more, or that there are
-- so many indices. The thresholds are Hopper's.

local columns = require("gen.columns")
local family = require("gen.family")
local formula = require("gen.formula")
local steps = require("gen.steps")

local FETCH_WARPS = 4

---@param problem Problem
---@return integer
local function column_items(problem)
  return 1 << problem.size_class + (problem.longer or 0) - (problem.shorter or 0)
end

---@param policy Policy
---@param problem Problem
---@return Geometry
local function direct_geometry(policy, problem)
  -- A block has about as many bytes of wide rows in flight as it would of narrow ones.
  local block_bytes, row_bytes = 16 * policy.threads * policy.batch, math.max(16, problem.struct_bytes or 0)
  local slices = math.min(math.max(1, row_bytes // block_bytes), 256)
  return {
    threads = policy.threads,
    tile_items = math.max(1, block_bytes // row_bytes),
    blocks_per_tile = policy.order == "columns" and #problem.columns.widths or slices,
    max_blocks = problem.missing and problem.huge and 65535 or (1 << 31) - 1, -- see report_missing
    zeroed = problem.missing and { fixed = 8 } or nil,
  }
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
local function windows_geometry(policy, problem, device)
  local widths, tile_rows = problem.columns.widths, policy.threads * policy.rows
  local tiles = formula.max(formula.ceil_div(steps.items, tile_rows), 1)
  local sorted = { name = "sorted", bytes = 4 * tile_rows * tiles }
  local places = { name = "places", bytes = 2 * tile_rows * tiles }
  local runs, done = { name = "runs", bytes = 4 * policy.windows * tiles }, { name = "done", bytes = tiles }
  local claimed = { name = "claimed", bytes = 4 * #widths }
  local items = #widths == 1 and widths[1] == 4 and sorted or { name = "items", bytes = widths[1] * tile_rows * tiles }

  local list = {}
  ---@param kernel string
  ---@param blocks Amount
  ---@param threads integer
  ---@param shared_bytes integer
  ---@param ... Buffer|Amount
  local function launch(kernel, blocks, threads, shared_bytes, ...)
    list[#list + 1] = {
      kernel = kernel,
      grid = { blocks },
      block = { threads },
      shared_bytes = shared_bytes,
      arguments = { steps.struct, ... },
      dependent = device.arch >= 90,
    }
  end
  launch("wt_split", tiles, policy.threads, 4 * tile_rows, sorted, places, runs, done, claimed)
  for slot, width in ipairs(widths) do
    local fetchers = policy.windows // FETCH_WARPS * tiles
    launch("wt_fetch_" .. width, fetchers, 32 * FETCH_WARPS, 0, slot - 1, sorted, items, runs, tiles, claimed)
    list[#list].persistent = 1
    launch("wt_place_" .. width, tiles, policy.threads, width * tile_rows, slot - 1, items, places, done)
  end
  return {
    threads = policy.threads,
    tile_items = tile_rows,
    min_blocks = 1024 // policy.threads,
    shared_bytes = math.max(widths[1], 4) * tile_rows + 2048, -- the most of any step, with its static memory
    zeroed = problem.missing and { fixed = 8 } or nil,
    fetch_warps = FETCH_WARPS,
    steps = list,
  }
end

-- Whether L2 holds too little of the widest column, and there are indices enough to ask for each sector of it twice.
---@param problem Problem
---@param device Device
---@return boolean
local function windows_pay(problem, device)
  local bytes = problem.columns.widths[1] * column_items(problem)
  return bytes > device.l2_bytes * (problem.columns.moved > 1 and 1 or 2) and 16 << problem.size_class >= bytes
end

---@type table<string, Variant>
local variants = {
  -- Each item is loaded from where it lies.
  direct = {
    template = "gather/direct.cu",
    space = function(problem)
      local order = { "rows", #problem.columns.widths > 1 and "columns" or nil }
      return { threads = { 128, 256, 512 }, batch = { 1, 2, 4, 8 }, order = order }
    end,
    geometry = direct_geometry,
  },
  -- The indices are sorted by the part of the columns that they point into, and the items are put back in order.
  windows = {
    template = "gather/windows.cu",
    applies = function(problem)
      local count = #problem.columns.widths
      return count >= 1 and count <= 15 and not problem.structs and not problem.huge -- a plan has 32 steps at most
    end,
    space = { threads = { 256, 512, 1024 }, rows = { 8, 16 }, windows = { 32, 64, 128, 256 } },
    suits = function(_, problem, device)
      return windows_pay(problem, device)
    end,
    geometry = windows_geometry,
  },
}

---@param problem Problem
---@param device Device
---@return Policy?
local function default_windows(problem, device)
  local policy, bytes = { variant = "windows", windows = 32 }, (problem.columns.widths[1] or 0) * column_items(problem)
  while policy.windows < 256 and bytes // policy.windows > device.l2_bytes // 3 do
    policy.windows = 2 * policy.windows
  end
  for _, shape in ipairs({ { 512, 16 }, { 512, 8 }, { 256, 8 } }) do
    policy.threads, policy.rows = shape[1], shape[2]
    if family.admits(variants.windows, policy, problem, device) then
      return policy
    end
  end
end

-- More loads in flight for each thread, once there is work for all the threads. Wide rows go in slices of a few KiB.
---@param problem Problem
---@param device Device
---@return integer
local function default_batch(problem, device)
  local bytes = problem.struct_bytes
  if not bytes then
    local rows_per_sm = (1 << problem.size_class) // device.sm_count
    return rows_per_sm <= 4096 and 1 or problem.columns.row_bytes <= 4 and rows_per_sm > 1 << 16 and 8 or 4
  elseif bytes >= 1 << 13 and problem.piece == 16 then
    return bytes == 1 << 13 and 2 or 1
  end
  return (bytes << problem.size_class) // device.sm_count < 1 << 14 and 1 or 4
end

---@type Family
return {
  variants = variants,

  complete = function(problem)
    problem.columns = columns(problem)
  end,

  default = function(problem, device)
    local list = problem.columns
    local in_turn = #list.widths > 1 and list.row_bytes * column_items(problem) > device.l2_bytes // 2
    local batch = default_batch(problem, device)
    return default_windows(problem, device)
      or { variant = "direct", threads = 256, batch = batch, order = in_turn and "columns" or "rows" }
  end,

  likeness = function(problem)
    local list = problem.columns
    return ("%d %d %d"):format(list.moved, list.row_bytes, (problem.longer or 0) - (problem.shorter or 0))
  end,
}
