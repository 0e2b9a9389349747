-- The variants of a family whose kernel is a job for templates/block/tiles.cu: one for each driver, with its space and
-- its geometry. What suits a size is as measured on Hopper.

local blocks = require("gen.blocks")

-- What one warp takes at a time.
---@class Part
---@field items integer
---@field bytes integer of shared memory
---@field input_bytes integer read from global memory
---@field writes_as_much? boolean as it reads, or more

---@class TileJob
---@field template string
---@field space fun(problem: Problem, device: Device): Space the family's own parameters
---@field part fun(policy: Policy, problem: Problem): Part
---@field fits? fun(policy: Policy, problem: Problem, device: Device): boolean

---@class TileGeometry: Geometry
---@field part Part
---@field box_bytes? integer from one box to the next
---@field spread_tiles? integer in a grid of up to so many, boxes are a line apart instead
---@field prefetch_tiles? integer
---@field spare_warps? integer
---@field window? integer how many tiles' totals a warp reads at once

-- A policy as it meets a problem and a device.
---@class Layout
---@field policy Policy
---@field part Part
---@field padding integer the bytes that end a part, to bring the next to a line
---@field value_bytes integer
---@field posted_bytes integer of a value in a box
---@field tile_bytes integer of shared memory
---@field tiles integer at the top of the size class
---@field is_bulky boolean
---@field device Device

---@class Driver
---@field space fun(problem: Problem, device: Device): Space
---@field shape fun(geometry: TileGeometry, layout: Layout) completes the geometry
---@field static_values fun(policy: Policy): integer how many it keeps in static shared memory
---@field fits? fun(layout: Layout): boolean
---@field suits fun(layout: Layout): boolean
---@field any_grouping? boolean

local tiles = {}

local KIB, MIB = 1 << 10, 1 << 20
local LINE_BYTES, SPREAD_TILES = 128, 256

---@param geometry TileGeometry
---@param layout Layout
local function shape_ticketed(geometry, layout)
  local policy = layout.policy
  geometry.box_bytes = blocks.spaced_box_bytes(layout.posted_bytes)
  geometry.prefetch_tiles = policy.prefetch_mib * MIB // math.max(policy.warps * layout.part.input_bytes, KIB)
  -- A tree's upper levels add less than a sixteenth, and each of its levels, at most seven, ends in a group of its own.
  local fixed = blocks.mailbox_header + 7 * (policy.radix or 0) * geometry.box_bytes
  geometry.tagged = { fixed = fixed, per_tile = geometry.box_bytes + geometry.box_bytes // 16 + 1 }
end

-- Whether the tiles just overflow one wave. A kernel with wide values has the registers for 32 warps on an SM, and a
-- second, short wave costs as much as a first.
---@param layout Layout
---@return boolean
local function spills_a_wave(layout)
  local warps_per_sm = layout.tiles * layout.policy.warps / layout.device.sm_count
  return layout.posted_bytes > 8 and warps_per_sm > 32 and warps_per_sm <= 48
end

-- Scratch may be up to four times what a call asks for: it is rounded up, and outgrown regions are kept.
---@param layout Layout
---@return boolean
local function suits_ticketed(layout)
  local policy, waves = layout.policy, layout.tiles / layout.device.sm_count
  local input_bytes = layout.tiles * policy.warps * layout.part.input_bytes
  return layout.tiles > 1
    and 4.5 * layout.tiles * blocks.spaced_box_bytes(layout.posted_bytes) <= 2 * MIB + input_bytes // 200
    and (policy.prefetch_mib == 0 or input_bytes > 8 * MIB)
    and (waves <= 8 or layout.tile_bytes >= 16 * KIB)
    and layout.tile_bytes <= layout.device.shared_bytes // 2
    and not spills_a_wave(layout)
end

-- The tiles that a block holds at once.
---@param policy Policy
---@return integer
local function stages(policy)
  return policy.ahead and policy.ahead + 2 or 1
end

---@type table<string, Driver>
local drivers = {}

drivers.lookback = {
  any_grouping = true,
  space = function()
    return { warps = { 4, 8, 16 }, prefetch_mib = { 0, 3 } }
  end,
  shape = shape_ticketed,
  static_values = function(policy)
    return policy.warps + 1
  end,
  suits = function(layout)
    return suits_ticketed(layout) and layout.tiles > 32
  end,
}

drivers.tree = {
  space = function(problem)
    local size = problem.operator.size
    local radix = { 32, size <= 16 and 128 or nil, size <= 8 and 256 or nil }
    return { warps = problem.is_bulky and { 1, 2, 4 } or { 4, 8, 16 }, radix = radix, prefetch_mib = { 0, 3 } }
  end,
  shape = function(geometry, layout)
    shape_ticketed(geometry, layout)
    geometry.spread_tiles = SPREAD_TILES
    geometry.tagged.fixed = geometry.tagged.fixed + (SPREAD_TILES + 2 * layout.policy.radix) * LINE_BYTES
  end,
  static_values = function(policy)
    return policy.warps + 32
  end,
  suits = function(layout)
    if layout.is_bulky then -- nothing else serves them at every size
      return true
    end
    return suits_ticketed(layout) and (layout.policy.radix == 32 or layout.tiles > layout.policy.radix // 4)
  end,
}

drivers.rounds = {
  space = function(problem)
    return {
      warps = problem.fixed_order and { 2, 4, 8, 16 } or { 2, 4, 8, 10, 12, 16 },
      ahead = { 1, 2 },
      blocks = { 128, problem.operator.size <= 16 and 256 or nil },
    }
  end,
  shape = function(geometry, layout)
    local policy = layout.policy
    -- On Hopper a second spare warp gains up to a tenth where rounds are short, and costs a large scan 4%.
    geometry.spare_warps = layout.part.writes_as_much and 1 or 2
    geometry.threads = geometry.threads + 32 * geometry.spare_warps
    geometry.shared_bytes = stages(policy) * layout.tile_bytes
    geometry.blocks_per_sm = 1
    geometry.min_blocks = 1
    geometry.max_blocks = policy.blocks
    geometry.box_bytes = blocks.box_bytes(layout.posted_bytes)
    geometry.window = layout.value_bytes <= 16 and 256 or 128
    local fixed = blocks.mailbox_header + geometry.window * geometry.box_bytes
    geometry.tagged = { fixed = fixed, per_tile = geometry.box_bytes }
  end,
  static_values = function(policy)
    return stages(policy) * policy.warps + 2
  end,
  suits = function(layout)
    local waves = layout.tiles / layout.device.sm_count
    return waves > 0.4 and (waves <= 8 or stages(layout.policy) * layout.tile_bytes >= layout.device.shared_bytes * 0.4)
  end,
}

drivers.cluster = {
  space = function(_, device)
    local copy = { "vectors" } -- a bulk copy takes longer to start
    local sizes = device.arch >= 90 and { 1, 4, 8, device.arch < 110 and 16 or nil } or { 1 }
    return { warps = { 1, 2, 4, 8, 16 }, blocks = sizes, load = copy, store = copy }
  end,
  shape = function(geometry, layout)
    geometry.max_blocks = layout.policy.blocks
    geometry.cluster = layout.policy.blocks
  end,
  static_values = function(policy)
    return 2 * policy.blocks * policy.warps
  end,
  fits = function(layout)
    return layout.policy.blocks == 1 or layout.value_bytes <= 16
  end,
  suits = function(layout)
    local policy = layout.policy
    return layout.tiles <= policy.blocks and (policy.blocks == 1 or 2 * layout.tiles > policy.blocks)
  end,
}

---@param job TileJob
---@param policy Policy
---@param problem Problem
---@param device Device
---@return Layout
local function lay_out(job, policy, problem, device)
  local part = job.part(policy, problem)
  local padding = -part.bytes % 128
  part.bytes = part.bytes + padding
  local tile_items = policy.warps * part.items
  return {
    policy = policy,
    part = part,
    padding = padding,
    value_bytes = problem.operator.size,
    posted_bytes = problem.operator.bare_size or problem.operator.size,
    tile_bytes = policy.warps * part.bytes,
    tiles = ((1 << problem.size_class) + tile_items - 1) // tile_items,
    is_bulky = problem.is_bulky,
    device = device,
  }
end

---@param driver Driver
---@param layout Layout
---@return TileGeometry
local function geometry_of(driver, layout)
  local warps = layout.policy.warps
  ---@type TileGeometry
  local geometry = {
    threads = 32 * warps,
    tile_items = warps * layout.part.items,
    shared_bytes = layout.tile_bytes,
    part = layout.part,
  }
  driver.shape(geometry, layout)
  return geometry
end

---@param driver Driver
---@param layout Layout
---@return boolean
local function has_room(driver, layout)
  local policy = layout.policy
  local static_bytes = driver.static_values(policy) * layout.value_bytes + 8 * policy.warps * stages(policy)
  return geometry_of(driver, layout).shared_bytes + static_bytes + 256 <= layout.device.shared_bytes
end

---@param job TileJob
---@param driver Driver
---@return Variant
local function variant_of(job, driver)
  return {
    template = job.template,
    applies = function(problem)
      return problem.operator.exact or not driver.any_grouping
    end,
    space = function(problem, device)
      local space = driver.space(problem, device)
      local rakes = problem.operator.size <= 16 and not (problem.operator.redux and device.arch >= 80)
      space.load = space.load or device.arch >= 90 and { "bulk", "vectors" } or { "vectors" }
      space.store = space.store or space.load
      space.scan = { "shuffles", rakes and "raking" or nil }
      for name, values in pairs(job.space(problem, device)) do
        space[name] = values
      end
      return space
    end,
    fits = function(policy, problem, device)
      local layout = lay_out(job, policy, problem, device)
      return has_room(driver, layout)
        and (not driver.fits or driver.fits(layout))
        and (not job.fits or job.fits(policy, problem, device))
    end,
    suits = function(policy, problem, device)
      -- Bulk stores and clusters of four have won no trial, and remain for the stored policies that name them.
      return policy.store ~= "bulk" and policy.blocks ~= 4 and driver.suits(lay_out(job, policy, problem, device))
    end,
    geometry = function(policy, problem, device)
      local layout = lay_out(job, policy, problem, device)
      local geometry = geometry_of(driver, layout)
      -- With no padding after the last part, a memory checker sees any access past a part's room.
      geometry.shared_bytes = geometry.shared_bytes - layout.padding
      return geometry
    end,
  }
end

-- The items in a lane's run: about `vectors` vectors of them, and an odd number of any that fill no vector.
---@param vectors integer
---@param size integer of an item
---@return integer
function tiles.run_items(vectors, size)
  if 16 % size == 0 then
    return vectors * 16 // size
  end
  return math.max(vectors * 16 // size - 1, 0) | 1
end

-- `problem.operator` must say the `size` of the values that are exchanged, and whether they are `exact`.
---@param job TileJob
---@return table<string, Variant>
function tiles.variants(job)
  local variants = {}
  for name, driver in pairs(drivers) do
    variants[name] = variant_of(job, driver)
  end
  return variants
end

return tiles
