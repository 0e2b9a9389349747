-- Gather: the rows of one or more columns that an array of indices names.
--
-- A problem's `type` is that of the indices, and gen/columns.lua has the fields of its columns. The columns' size class
-- is `longer` above the indices', or `shorter` below it. `huge` says that the columns or the indices have 2^32 items or
-- more. The thresholds are Hopper's.

local columns = require("gen.columns")
local family = require("gen.family")
local formula = require("gen.formula")
local steps = require("gen.steps")

local STATIC_BYTES = 1280 -- of shared memory in any of the kernels, with what the system keeps for each block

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
  local blocks_per_sm, window_bytes = 1024 // policy.threads, policy.window_kib << 10
  local sorted_rows, own_counters = tile_rows + 3 * policy.windows, -(-policy.windows // policy.threads)
  local fetchers_per_sm = math.min(blocks_per_sm, device.shared_bytes // (window_bytes + STATIC_BYTES))
  local fetchers = math.max(fetchers_per_sm, 1) * device.sm_count

  -- The fewest windows that fit shared memory, and the same number for each block. Rounding makes each a little longer.
  local positions = steps.units + 1
  local needed = formula.ceil_div(positions, (window_bytes - 512) // widths[1] * fetchers) * fetchers
  local windows = formula.max(formula.min(formula.min(needed, policy.windows - 1), positions // 4), 1)
  local scale = formula.min((1 << 32) * windows // positions, (1 << 31) - 1)
  local tiles = formula.max(formula.ceil_div(steps.items, tile_rows), 1)
  local sorted = { name = "sorted", bytes = 4 * sorted_rows * tiles }
  local items = #widths == 1 and widths[1] == 4 and sorted
    or { name = "items", bytes = widths[1] * sorted_rows * tiles }
  local places = { name = "places", bytes = 2 * tile_rows * tiles }
  local starts = { name = "starts", bytes = 2 * (windows + 4) * tiles }
  local lengths, claimed = { name = "lengths", bytes = 2 * tiles }, { name = "claimed", bytes = 4 * #widths }

  local list, most_bytes = {}, 0
  ---@param kernel string
  ---@param blocks Amount
  ---@param shared_bytes integer
  ---@param ... Buffer|Amount
  local function launch(kernel, blocks, shared_bytes, ...)
    most_bytes = math.max(most_bytes, shared_bytes)
    list[#list + 1] = {
      kernel = kernel,
      grid = { blocks },
      block = { policy.threads },
      shared_bytes = shared_bytes,
      arguments = { steps.struct, sorted, places, starts, lengths, claimed, windows, tiles, scale, ... },
      dependent = device.arch >= 90,
    }
  end
  launch("wt_sample", tiles, 4 * own_counters * policy.threads)
  launch("wt_split", tiles, 4 * (sorted_rows + own_counters * policy.threads))
  for slot, width in ipairs(widths) do
    launch("wt_fetch_" .. width, fetchers, window_bytes, slot - 1, items)
    launch("wt_place_" .. width, tiles, width * sorted_rows, slot - 1, items)
  end
  return {
    threads = policy.threads,
    tile_items = tile_rows,
    min_blocks = blocks_per_sm,
    shared_bytes = most_bytes + STATIC_BYTES,
    zeroed = problem.missing and { fixed = 8 } or nil,
    sorted_rows = sorted_rows,
    own_counters = own_counters,
    window_bytes = window_bytes,
    resident = blocks_per_sm * device.sm_count,
    steps = list,
  }
end

---@param problem Problem
---@return integer
local function widest_column_bytes(problem)
  return (problem.columns.widths[1] or 0) * column_items(problem)
end

-- Whether L2 holds too little of the widest column, and there are indices enough to ask for each sector of it twice.
---@param problem Problem
---@param device Device
---@return boolean
local function windows_pay(problem, device)
  local bytes, list = widest_column_bytes(problem), problem.columns
  return bytes > device.l2_bytes * ((list.moved > 1 or list.widths[1] <= 4) and 1 or 2)
    and 16 << problem.size_class >= bytes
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
    space = {
      threads = { 256, 512, 1024 },
      rows = { 8, 16, 32 },
      windows = { 32, 64, 128, 256, 512, 1024, 2048, 4096 },
      window_kib = { 16, 48, 96, 192 },
    },
    -- Either the windows are sized for L2, and need little shared memory, or each fits shared memory and `windows` is
    -- not far more than the column needs.
    suits = function(policy, problem, device)
      local room, bytes = policy.windows * policy.window_kib << 10, widest_column_bytes(problem)
      return windows_pay(problem, device)
        and (policy.window_kib == 16 and policy.windows <= 256 or room > bytes and room <= 4 * bytes)
    end,
    geometry = windows_geometry,
  },
}

-- Shared memory serves narrow columns better than L2 does, while a tile has a dozen indices or so for each window.
---@param problem Problem
---@param device Device
---@return Policy?
local function default_windows(problem, device)
  local bytes, list, wishes = widest_column_bytes(problem), problem.columns, {}
  local rows = list.moved <= 2 and (list.widths[1] or 0) <= 4 and 32 or 16
  local small, large = 32, 32
  while small < 4096 and small * (160 << 10) < bytes do
    small = 2 * small
  end
  while large < 256 and bytes // large > device.l2_bytes // 6 do
    large = 2 * large
  end
  if small <= 64 * rows and (list.widths[1] or 0) <= 4 then
    wishes[1] = { 1024, rows, small, 192 }
  end
  table.move(
    { { 512, rows, large, 16 }, { 512, 16, large, 16 }, { 512, 8, large, 16 }, { 256, 8, large, 16 } },
    1,
    4,
    #wishes + 1,
    wishes
  )
  for _, wish in ipairs(wishes) do
    local policy = { variant = "windows", threads = wish[1], rows = wish[2], windows = wish[3], window_kib = wish[4] }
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
