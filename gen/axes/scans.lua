-- The variants that scan along an axis. What suits a size is as measured on Hopper.

local blocks = require("gen.blocks")
local formula = require("gen.formula")
local layout = require("gen.axes.layout")

local min, max, ceil_div = formula.min, formula.max, formula.ceil_div

---@param policy Policy
---@param problem Problem
---@param device Device
---@param shared_bytes? integer of the variant `staged`
---@return CellGeometry
local function geometry_of(policy, problem, device, shared_bytes)
  local width, pieces = layout.width(policy, problem), policy.pieces or 1
  local depth, inner_class = problem.inner_class and 1 or width, problem.inner_class or 1
  local length, tile_items = layout.length // depth, policy.threads * policy.run * width * pieces
  local cluster = math.max(policy.cluster, 1)
  local most_across, strips = layout.strips(policy, problem)
  local is_fixed = not (shared_bytes and problem.inner_class) -- else a block takes whole rows
  local across = is_fixed and most_across or layout.inner // width
  local most_length = problem.length_class or math.huge
  local least_rows = policy.threads // most_across * policy.run * depth
  local may_cut = cluster > 1 or most_length > least_rows
  local may_join = cluster == 1 and most_length * inner_class <= 2 * tile_items

  local down = policy.threads // across
  local band_rows = may_join and max(down * policy.run // length, 1) * length or length
  local tiles = may_cut and ceil_div(length, down * (policy.run * cluster)) * cluster or 1
  local lines = ceil_div(layout.outer * length, band_rows) * strips
  local grid = lines * (policy.cluster > 0 and cluster or tiles)
  -- The upper levels of templates/axes/tree.cu add a quarter at most.
  local boxes = min(tiles - 1, 1) * (grid + grid // (policy.radix // 2)) * across
  local box_bytes = blocks.box_bytes(width // depth * pieces * problem.value_size)
  ---@type CellGeometry
  local geometry = {
    threads = policy.threads,
    tile_items = tile_items,
    cluster = cluster,
    width = width,
    shared_bytes = shared_bytes,
    min_blocks = problem.value_size <= 8 and math.max((policy.threads_per_sm or 1024) // policy.threads, 1) or nil,
    may_cut = may_cut,
    may_join = may_join,
    is_one_turn = most_length <= cluster * least_rows,
    across = is_fixed and most_across or nil,
    most_across = most_across,
    has_one_strip = strips == 1,
    tagged = may_cut and policy.cluster == 0 and { fixed = blocks.mailbox_header + boxes * box_bytes } or nil,
  }
  local tile_rows = ceil_div(band_rows, tiles * policy.run) * policy.run
  local arguments = { strips, lines, tiles, tile_rows, band_rows }
  geometry.steps = layout.launch("wt_scan_down", { grid }, arguments, geometry, device)
  return geometry
end

-- The values of `cluster`. With 0, tiles are taken by ticket.
---@param device Device
---@return integer[]
local function clusters(device)
  return { 0, table.unpack(layout.clusters(device)) }
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@param dynamic_bytes integer
---@return boolean
local function fits(policy, problem, device, dynamic_bytes)
  local cell_bytes = (problem.inner_class and policy.width or 1) * (policy.pieces or 1) * problem.value_size
  local received = policy.cluster > 1 and 2 * policy.cluster * (layout.strips(policy, problem)) or 0
  return layout.cells_fit(policy, problem)
    and layout.cluster_fits(policy, (policy.threads + received) * cell_bytes, dynamic_bytes, device)
    and (policy.cluster == 0 or policy.radix == 16 and policy.ahead == 0)
end

-- The values of `radix`. A large group saves a level of the tree, but needs many threads to read one column's boxes,
-- which only a scan of a single column has.
---@param problem Problem
---@return integer[]
local function radices(problem)
  return problem.inner_class and { 16 } or { 16, 32 }
end

-- The shared memory that stages a tile, with a share of whole vectors for each warp.
---@param policy Policy
---@param problem Problem
---@return integer
local function room_bytes(policy, problem)
  local size = layout.size(problem)
  return policy.threads // 32 * ((32 * policy.run * policy.width * size + 15) // 16 * 16 + 16)
end

---@type table<string, Variant>
local variants = {}

variants.direct = {
  template = "axes/scan.cu",
  applies = function(problem)
    return problem.scans ~= nil and problem.inner_class ~= nil
  end,
  space = function(problem, device)
    return {
      threads = { 128, 256, 512 },
      across = { 1, 2, 4, 8, 16, 32, 64 },
      width = layout.widths(problem),
      pieces = { 1, 2 },
      run = layout.runs(problem),
      cluster = clusters(device),
      radix = radices(problem),
      ahead = { 0, 1, 2, 3 },
    }
  end,
  fits = function(policy, problem, device)
    return fits(policy, problem, device, 0)
  end,
  suits = function(policy, problem)
    local inner = problem.inner_class or 0
    return policy.width <= problem.width
      and policy.width * policy.pieces <= inner
      and policy.run * math.max(policy.cluster, 1) <= math.max(problem.length_class or math.huge, 2)
      and (policy.ahead == 0 or layout.size(problem) << problem.size_class > 4 << 20)
  end,
  geometry = geometry_of,
}

-- Runs are odd, which keeps threads on different banks.
variants.staged = {
  template = "axes/scan.cu",
  applies = function(problem)
    local is_narrow = (problem.inner_class or 1) <= 64
    return problem.scans ~= nil and is_narrow and layout.size(problem) <= 16
  end,
  space = function(problem, device)
    return {
      threads = { 128, 256, 512 },
      threads_per_sm = { 1024, 1536 },
      width = layout.widths(problem),
      run = { 1, 3, 5, 7, 9, 15, 31 },
      load = device.arch >= 90 and { "bulk", "vectors" } or { "vectors" },
      cluster = clusters(device),
      radix = radices(problem),
      ahead = { 0, 1, 2, 3 },
    }
  end,
  fits = function(policy, problem, device)
    return fits(policy, problem, device, room_bytes(policy, problem))
      and (policy.threads_per_sm == 1024 or device.arch >= 80)
  end,
  suits = function(policy, problem)
    local is_large = layout.size(problem) << problem.size_class > 4 << 20
    local widest = problem.inner_class and math.max(8 // layout.size(problem), 1) or 16
    return policy.width <= math.min(problem.width, widest)
      and (is_large or policy.threads_per_sm == 1024 and (policy.load == "vectors" or policy.cluster > 1))
      and (is_large or policy.ahead == 0)
  end,
  geometry = function(policy, problem, device)
    return geometry_of(policy, problem, device, room_bytes(policy, problem))
  end,
}

return variants
