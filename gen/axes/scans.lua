-- The variants that scan along an axis. `staged` also serves the segments family, for segments by a length.

local blocks = require("gen.blocks")
local formula = require("gen.formula")
local layout = require("gen.axes.layout")

local min, max, ceil_div = formula.min, formula.max, formula.ceil_div
local length = layout.length

---@param policy Policy
---@param problem Problem
---@param device Device
---@param across Amount
---@param strips Amount
---@param shared_bytes? integer
---@return CellGeometry
local function geometry_of(policy, problem, device, across, strips, shared_bytes)
  local width, pieces = layout.width(policy, problem), policy.pieces or 1
  local most_rows = policy.threads // across * policy.run
  local band_rows = max(most_rows // length, 1) * length
  local tiles = ceil_div(length, most_rows)
  local grid = ceil_div(layout.outer * length, band_rows) * strips * tiles
  -- The upper levels of templates/axes/tree.cu add an eighth at most.
  local boxes = min(tiles - 1, 1) * ceil_div(9 * grid, 8) * across
  local tile_items = policy.threads * policy.run * width * pieces
  ---@type CellGeometry
  local geometry = {
    threads = policy.threads,
    tile_items = tile_items,
    width = width,
    pieces = pieces,
    shared_bytes = shared_bytes,
    min_blocks = problem.value_size <= 8 and math.max(policy.threads_per_sm // policy.threads, 1) or nil,
    prefetch_tiles = (policy.prefetch_mib << 20) // (tile_items * problem.item.size),
    tagged = { fixed = blocks.mailbox_header + boxes * blocks.box_bytes(width * pieces * problem.value_size) },
  }
  local arguments = { across, strips, tiles, ceil_div(band_rows, tiles), band_rows }
  geometry.steps = layout.launch("wt_scan_down", { grid }, arguments, geometry, device)
  return geometry
end

-- Large calls need tiles that are worth their exchange, and only they gain from a prefetch.
---@param policy Policy
---@param problem Problem
---@return boolean
local function suits_size(policy, problem)
  local size = math.max(problem.item.size, problem.result.size)
  local tile_bytes = policy.threads * policy.run * (policy.width or 1) * (policy.pieces or 1) * size
  if size << problem.size_class > 8 << 20 then
    return tile_bytes >= 4 << 10
  end
  return policy.prefetch_mib == 0 and policy.threads_per_sm == 1024
end

-- Of shared memory, with a share of whole vectors for each warp.
---@param policy Policy
---@param problem Problem
---@return integer
local function room_bytes(policy, problem)
  local size = math.max(problem.item.size, problem.result.size)
  return policy.threads // 32 * ((32 * policy.run * size + 15) // 16 * 16 + 16)
end

---@type table<string, Variant>
local variants = {}

variants.direct = {
  template = "axes/scan.cu",
  applies = function(problem)
    return problem.scans ~= nil
  end,
  space = function(problem)
    return {
      threads = { 128, 256, 512 },
      threads_per_sm = { 1024, 768 },
      across = { 2, 4, 8, 16, 32 },
      width = layout.widths(problem),
      pieces = { 1, 2, 4 },
      run = math.max(problem.item.size, problem.result.size) > 16 and { 1, 2 } or { 2, 4, 8, 16, 32 },
      prefetch_mib = { 0, 4 },
    }
  end,
  fits = layout.cells_fit,
  suits = function(policy, problem)
    return policy.width <= (problem.width or 1)
      and policy.width * policy.pieces <= (problem.inner_class or 0)
      and (policy.pieces == 1 or policy.width == problem.width)
      and (problem.value_size > 16 or problem.item.size > 16 or suits_size(policy, problem))
  end,
  geometry = function(policy, problem, device)
    return geometry_of(policy, problem, device, layout.strips(policy, problem, ceil_div(length, policy.run)))
  end,
}

-- Runs are odd, which keeps threads on different banks.
variants.staged = {
  template = "axes/scan.cu",
  applies = function(problem)
    local is_narrow = problem.by == "length" and (problem.inner_class or 1) <= 64
    return problem.scans ~= nil and is_narrow and math.max(problem.item.size, problem.result.size) <= 16
  end,
  space = function(_, device)
    return {
      threads = { 128, 256, 512 },
      threads_per_sm = { 1024, 1536 },
      run = { 3, 7, 15, 31 },
      load = device.arch >= 90 and { "bulk", "vectors" } or { "vectors" },
      prefetch_mib = { 0, 4 },
    }
  end,
  fits = function(policy, problem, device)
    return room_bytes(policy, problem) + policy.threads * problem.value_size + 512 <= device.shared_bytes
      and policy.run * math.max(problem.item.size, problem.result.size) <= 128
      and (policy.threads_per_sm == 1024 or device.arch >= 80)
  end,
  suits = suits_size,
  geometry = function(policy, problem, device)
    return geometry_of(
      policy,
      problem,
      device,
      problem.inner_class and layout.inner or 1,
      1,
      room_bytes(policy, problem)
    )
  end,
}

return variants
