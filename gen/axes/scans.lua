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
  local across, strips = layout.strips(policy, problem, ceil_div(length, policy.run), shared_bytes ~= nil)
  local most_length = problem.length_class or math.huge
  local may_cut = most_length > policy.threads // layout.most_across(policy, problem) * policy.run * depth
  local may_join = most_length * inner_class <= 2 * tile_items

  local most_rows = policy.threads // across * policy.run
  local band_rows = may_join and max(most_rows // length, 1) * length or length
  local tiles = may_cut and ceil_div(length, most_rows) or 1
  local grid = ceil_div(layout.outer * length, band_rows) * strips * tiles
  -- The upper levels of templates/axes/tree.cu add a quarter at most.
  local boxes = min(tiles - 1, 1) * (grid + grid // (policy.radix // 2)) * across
  local box_bytes = blocks.box_bytes(width // depth * pieces * problem.value_size)
  ---@type CellGeometry
  local geometry = {
    threads = policy.threads,
    tile_items = tile_items,
    width = width,
    shared_bytes = shared_bytes,
    min_blocks = problem.value_size <= 8 and math.max((policy.threads_per_sm or 1024) // policy.threads, 1) or nil,
    may_cut = may_cut,
    may_join = may_join,
    tagged = may_cut and { fixed = blocks.mailbox_header + boxes * box_bytes } or nil,
  }
  local arguments = { across, strips, tiles, ceil_div(band_rows, tiles * policy.run) * policy.run, band_rows }
  geometry.steps = layout.launch("wt_scan_down", { grid }, arguments, geometry, device)
  return geometry
end

-- A large group is one hop, but few threads share a column of it unless there is only one.
---@param problem Problem
---@return integer[]
local function radices(problem)
  return problem.inner_class and { 16 } or { 16, 32 }
end

-- Of shared memory, with a share of whole vectors for each warp.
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
  space = function(problem)
    return {
      threads = { 128, 256, 512 },
      across = { 4, 8, 16, 32, 64 },
      width = layout.widths(problem),
      pieces = { 1, 2 },
      run = layout.runs(problem),
      radix = radices(problem),
    }
  end,
  fits = layout.cells_fit,
  suits = function(policy, problem)
    local inner = problem.inner_class or 0
    return policy.width <= math.min(problem.width, 4)
      and policy.width * policy.pieces <= inner
      and policy.run <= math.max(problem.length_class or math.huge, 2)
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
      run = { 1, 3, 5, 7, 15, 31 },
      load = device.arch >= 90 and { "bulk", "vectors" } or { "vectors" },
      radix = radices(problem),
    }
  end,
  fits = function(policy, problem, device)
    local cells_bytes = policy.threads * (problem.inner_class and policy.width or 1) * problem.value_size
    return room_bytes(policy, problem) + cells_bytes + 512 <= device.shared_bytes
      and layout.cells_fit(policy, problem)
      and (policy.threads_per_sm == 1024 or device.arch >= 80)
  end,
  suits = function(policy, problem)
    local is_large = layout.size(problem) << problem.size_class > 4 << 20
    local widest = problem.inner_class and math.max(8 // layout.size(problem), 1) or 16
    return policy.width <= math.min(problem.width, widest)
      and (is_large or policy.load == "vectors" and policy.threads_per_sm == 1024)
  end,
  geometry = function(policy, problem, device)
    return geometry_of(policy, problem, device, room_bytes(policy, problem))
  end,
}

return variants
