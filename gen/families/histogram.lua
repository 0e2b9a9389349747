-- Histogram: how many samples fall in each bin, for up to four interleaved channels.
--
-- A problem has up to 2^bin_class bins, or in the greatest class any number. `edges` and `device_bounds` name the type
-- of those, and `huge` says that there are 2^32 pixels or more. The bounds themselves are never part of it.

local blocks = require("gen.blocks")
local types = require("gen.types")

local GREATEST_BIN_CLASS = 21 -- as in runtime/calls/histogram.c
local STATIC_BYTES = 1024 -- at most, in any of the kernels
local LEVEL_BYTES = { i32 = 4, u32 = 4, f32 = 4, i64 = 8, u64 = 8, f64 = 8, i128 = 16 }

-- The type in which histogram/edges.cu compares. It holds every sample exactly, or else every edge.
---@param sample Type
---@param edge Type
---@return string
local function level_of(sample, edge)
  if not sample.integer then
    return sample.size == 8 and "f64" or "f32"
  elseif not edge.integer then
    return sample.size <= 2 and "f32" or "f64"
  end
  for _, name in ipairs({ "i32", "u32", "i64", "u64" }) do
    if types.preserves(sample, types.named(name)) and types.preserves(edge, types.named(name)) then
      return name
    end
  end
  return "i128"
end

---@param problem Problem
local function complete(problem)
  problem.result = types.named(problem.out or "u32")
  problem.counted = problem.active or problem.channels or 1
  problem.raw = problem.item.size == 1
  problem.slots = problem.raw and 256 or 1 << problem.bin_class
  problem.bound_type = problem.device_bounds and types.named(problem.device_bounds)
  problem.edge_type = problem.edges and types.named(problem.edges)
  problem.level = problem.edges and level_of(problem.item, problem.edge_type)
end

---@param problem Problem
---@return integer
local function input_bytes(problem)
  return problem.item.size * (problem.channels or 1) << problem.size_class
end

-- Adds the edges and their guide to `counter_bytes` of shared memory.
---@param policy Policy
---@param problem Problem
---@param device Device
---@param counter_bytes integer
---@return table<string, integer>
local function lay_out(policy, problem, device, counter_bytes)
  local layout = { edges = 0, cells = 0, edges_at = counter_bytes, guide_at = counter_bytes, bytes = counter_bytes }
  if problem.edges then
    local edge_bytes = problem.counted * LEVEL_BYTES[problem.level] << problem.bin_class
    if edge_bytes <= device.shared_bytes // 3 then
      layout.edges, layout.guide_at = 1 << problem.bin_class, counter_bytes + edge_bytes
    end
    layout.cells = policy.cells or 0
    layout.bytes = layout.guide_at + 4 * problem.counted * (layout.cells + 1)
  end
  return layout
end

-- `groups` blocks walk side by side, and `layout` is for the templates.
---@param policy Policy
---@param problem Problem
---@param layout table<string, integer>
---@return Geometry
local function walk_geometry(policy, problem, layout)
  local cluster = policy.cluster or 1
  local samples = cluster * policy.threads * policy.vectors * blocks.pack_items(problem)
  return {
    threads = policy.threads,
    -- A huge input gets more blocks, so that none counts as many samples as a word holds.
    tile_items = problem.huge and cluster << 22 or samples // (problem.channels or 1),
    blocks_per_sm = not problem.huge and policy.blocks_per_sm or nil,
    blocks_per_tile = cluster * (policy.slices or 1),
    cluster = cluster,
    shared_bytes = layout.bytes,
    overlap = true,
    layout = layout,
  }
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
local function shared_geometry(policy, problem, device)
  local slots = problem.slots // policy.slices
  local channel_words = policy.halves == 1 and slots // 2 or slots * policy.copies + 32
  local layout = lay_out(policy, problem, device, 4 * problem.counted * channel_words)
  layout.slots, layout.channel_words = slots, channel_words

  local geometry = walk_geometry(policy, problem, layout)
  local parts = geometry.blocks_per_tile
  geometry.max_blocks = policy.variant == "single" and parts or nil
  geometry.clear_outputs = problem.raw and problem.bin_class > 14 and not problem.accumulate
  if policy.variant ~= "single" and not geometry.clear_outputs and not problem.accumulate then
    geometry.tagged = { fixed = blocks.mailbox_header + 8 * parts }
    geometry.zeroed = { fixed = 4 * parts }
  end
  return geometry
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return Geometry
local function global_geometry(policy, problem, device)
  local layout = lay_out(policy, problem, device, 8 * problem.counted * policy.places)
  local geometry = walk_geometry(policy, problem, layout)
  geometry.clear_outputs = not problem.accumulate
  return geometry
end

---@param problem Problem
---@param device Device
---@return Space
local function walk_space(problem, device)
  return {
    threads = { 256, 512, 1024 },
    vectors = { 1, 2, 4 },
    early_tiles = device.arch >= 90 and { 1 } or { 0 },
    cells = problem.edges and not problem.raw and { 0, 1024, 2048, 4096 } or nil,
  }
end

---@param problem Problem
---@param device Device
---@return Space
local function shared_space(problem, device)
  local space = walk_space(problem, device)
  space.copies = { 1, 2, 4, 8, 16, 32 }
  space.cluster = device.arch >= 90 and { 1, 2, 4, 8 } or { 1 }
  space.slices = problem.slots >= 4096 and { 1, 2, 4, 8, 16, 32 } or { 1 }
  return space
end

---@param policy Policy
---@param geometry Geometry
---@param device Device
---@return boolean
local function has_room(policy, geometry, device)
  local resident = policy.blocks_per_sm or 1
  return resident * policy.threads <= 2048 and resident * (geometry.shared_bytes + STATIC_BYTES) <= device.shared_bytes
end

---@param policy Policy
---@param problem Problem
---@param device Device
---@return boolean
local function shared_fits(policy, problem, device)
  local is_plain = policy.cluster == 1 and policy.slices == 1 and policy.halves ~= 1
  return (policy.copies == 1 or is_plain)
    and problem.slots // policy.slices >= 1024 // (policy.slices == 1 and 4 or 1)
    and policy.cluster * policy.slices <= 128
    and has_room(policy, shared_geometry(policy, problem, device), device)
end

-- More copies than a few are worth their clearing only if they are all that fit, or nearly.
---@param policy Policy
---@param problem Problem
---@return boolean
local function shared_suits(policy, problem)
  local bytes = input_bytes(problem)
  local tiles = bytes / (16 * policy.cluster * policy.threads * policy.vectors)
  if policy.variant == "single" then
    return tiles <= 8 and (tiles >= 1 or policy.vectors == 1)
  end
  return tiles >= 4
    and (policy.copies == 1 or bytes >= 1 << 20 and policy.copies * problem.slots >= 2048)
    and (bytes <= 1 << 24 or policy.threads * policy.vectors * policy.blocks_per_sm >= 2048)
    and (policy.slices == 1 or problem.slots > 1 << 13 or bytes <= 1 << 23)
end

---@param problem Problem
---@return boolean
local function has_slots(problem)
  return problem.raw or problem.bin_class < GREATEST_BIN_CLASS
end

-- The policies that the default rule tries in turn, as changes to a usual one.
---@param problem Problem
---@param device Device
---@return Policy[]
local function preferences(problem, device)
  local bytes, wanted = input_bytes(problem), {}
  if bytes <= (device.arch >= 90 and 1 << 18 or 1 << 15) and not problem.huge then
    local cluster = bytes <= 1 << 15 and 1 or 8
    for _, slices in ipairs({ 1, 2, 4, 8, 16 }) do
      if problem.slots <= 4096 * slices then
        wanted[#wanted + 1] = { variant = "single", cluster = cluster, slices = slices, vectors = 1 }
      end
    end
  end
  for _, copies in ipairs(bytes >= 1 << 23 and { 32, 16, 8, 4, 1 } or { 1 }) do
    wanted[#wanted + 1] = { variant = "private", copies = copies }
  end
  for _, slices in ipairs({ 1, 2, 4, 8 }) do
    wanted[#wanted + 1] = { variant = "private", slices = slices, halves = 1 }
  end
  return wanted
end

---@param problem Problem
---@param device Device
---@return Policy
local function default(problem, device)
  local bytes = input_bytes(problem)
  local usual = {
    threads = 1024,
    vectors = bytes > 1 << 22 and 2 or 1,
    blocks_per_sm = 1,
    early_tiles = device.arch >= 90 and 1 or 0,
    cells = problem.edges and not problem.raw and (bytes <= 1 << 21 and 0 or 2048 // (problem.counted > 2 and 2 or 1))
      or nil,
    copies = 1,
    cluster = 1,
    slices = 1,
    halves = 0,
  }
  for _, policy in ipairs(has_slots(problem) and preferences(problem, device) or {}) do
    setmetatable(policy, { __index = usual })
    if shared_fits(policy, problem, device) and shared_suits(policy, problem) then
      return policy
    end
  end
  return setmetatable(
    { variant = "global", threads = 512, vectors = 1, blocks_per_sm = 1, places = 512 },
    { __index = usual }
  )
end

---@type Family
return {
  variants = {
    -- One block or cluster for each slice of the bins, which writes its totals: no scratch, and no waiting.
    single = {
      template = "histogram/shared.cu",
      applies = function(problem)
        return has_slots(problem) and not problem.huge
      end,
      space = function(problem, device)
        local space = shared_space(problem, device)
        space.copies = { 1 }
        return space
      end,
      fits = shared_fits,
      suits = shared_suits,
      geometry = shared_geometry,
    },
    -- Many blocks count in shared memory, and add their totals to the output.
    private = {
      template = "histogram/shared.cu",
      applies = has_slots,
      space = function(problem, device)
        local space = shared_space(problem, device)
        space.blocks_per_sm = { 1, 2 }
        space.halves = problem.slots >= 8192 and { 0, 1 } or { 0 }
        return space
      end,
      fits = shared_fits,
      suits = shared_suits,
      geometry = shared_geometry,
    },
    -- Atomics on the output itself, with a table for the hot bins.
    global = {
      template = "histogram/global.cu",
      applies = function(problem)
        return not problem.raw
      end,
      space = function(problem, device)
        local space = walk_space(problem, device)
        space.vectors = { 1 }
        space.blocks_per_sm = { 1, 2, 4 }
        space.places = { 512, 4096 }
        return space
      end,
      fits = function(policy, problem, device)
        return has_room(policy, global_geometry(policy, problem, device), device)
      end,
      suits = function(_, problem)
        return problem.bin_class > 12
      end,
      geometry = global_geometry,
    },
  },

  complete = complete,
  default = default,

  likeness = function(problem)
    local slots = problem.item.size == 1 and 8 or problem.bin_class
    local pixel = ("%d/%d"):format(problem.counted, problem.channels or 1)
    return ("%d %s %d %s"):format(problem.item.size, pixel, slots, problem.edges and "edges" or "even")
  end,
}
