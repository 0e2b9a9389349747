-- The default rule of aggregates. Its thresholds are Hopper's.

local family = require("gen.family")
local tables = require("gen.aggregate_tables")

---@alias Wish table<string, any> a policy, in whose place a smaller block may serve unless it `is_exact`

-- The widest table that so many blocks of an SM each have room for.
---@param problem Problem
---@param device Device
---@param resident integer
---@return integer
local function widest(problem, device, resident)
  local room, width = device.shared_bytes // resident - tables.static_bytes, 16
  local most = math.min(problem.most_groups, tables.most_width)
  while width < most and tables.table_bytes({ width = 2 * width, copies = 1 }, problem) <= room do
    width = 2 * width
  end
  return width
end

-- One block for a small input, since a merge costs as much as some thousands of rows. Then about a tile for each SM.
---@param variant string
---@param problem Problem
---@param least_threads integer of a grid of several blocks
---@param small_bytes integer the most input for one block
---@return Wish
local function walk(variant, problem, least_threads, small_bytes)
  local count, row_bytes = 1 << problem.size_class, math.max(problem.query.row_bytes, 8)
  local rows = row_bytes > 16 and count <= 1 << 18 and 2 or 4
  if count * row_bytes <= small_bytes or count <= 1024 then
    local threads = math.min(count // rows, 1024)
    rows = math.min(count // threads, 8)
    return { variant = variant, threads = threads, rows = rows, blocks_per_sm = 0, ahead = count > 8192 and 1 or 0 }
  end
  local threads = math.min(math.max(count // (128 * rows), least_threads), 1024)
  return { variant = variant, threads = threads, rows = rows, blocks_per_sm = 1, ahead = count > 1 << 19 and 1 or 0 }
end

---@param problem Problem
---@return Wish[]
local function private_wishes(problem)
  local is_narrow, bytes = problem.query.row_bytes <= 16, problem.query.row_bytes << problem.size_class
  local skips = problem.most_groups == 1 and problem.query.where and bytes >= 1 << 23
  local usual = walk("private", problem, 256, 96 << 10)
  usual.lazy = skips and problem.lazy_values[#problem.lazy_values] or 0
  usual.ahead = is_narrow and not skips and usual.ahead or 0
  local full = { variant = "private", threads = 1024, rows = is_narrow and 4 or 2, blocks_per_sm = 2, ahead = 0 }
  full.lazy, full.is_exact = usual.lazy, true
  return (skips or bytes >= 1 << 26) and { full, usual } or { usual }
end

-- Slices shorten each block's work on its table, and the merge, while the input leaves SMs idle.
---@param problem Problem
---@param device Device
---@return Wish[]
local function shared_wishes(problem, device)
  local size, groups, wishes = problem.size_class, problem.most_groups, {}
  local most = widest(problem, device, 1)
  local usual = walk("shared", problem, 512, 1 << (groups <= 1024 and 15 or groups <= 2 * most and 16 or 17))
  if groups >= 64 and groups > most * (usual.blocks_per_sm == 0 and 128 or 2) then
    return wishes
  end
  local slice_bits = usual.blocks_per_sm == 0 and 7 or size <= 14 and 3 or size <= 17 and 2 or size == 18 and 1 or 0
  local width = math.min(math.max(groups >> slice_bits, usual.blocks_per_sm == 0 and 512 or 1024), most)
  if usual.blocks_per_sm == 0 and width > 8 * usual.threads then
    usual.threads, usual.rows = 1024, math.max(usual.threads * usual.rows // 1024, 1)
  elseif size >= (width > 4096 and 19 or 22) then
    usual.rows = 8
  elseif width > 4096 and size >= 17 then
    usual.threads = 1024
  end
  for _, copies in ipairs({ 32, 16, 4, 1 }) do
    if copies == 1 or size >= (width * copies <= 4096 and 20 or 23) then
      wishes[#wishes + 1] = setmetatable({ width = width, copies = copies }, { __index = usual })
    end
  end
  wishes[#wishes + 1] = setmetatable({ width = math.max(width // 2, 16), copies = 1 }, { __index = usual })
  return wishes
end

-- Small inputs want many blocks, and large ones long runs, so tiles grow with the input. Each block gets one
-- bucket if it can.
---@param problem Problem
---@param device Device
---@return Wish[]
local function split_wishes(problem, device)
  local size, groups, wishes = problem.size_class, problem.most_groups, {}
  local has_many = groups > 256 * widest(problem, device, 2)
  local resident = has_many and (size <= 12 and 4 or size <= 18 and 2 or 1) or size >= 20 and 2 or 1
  local tile_bits = has_many and (size >= 22 and 14 or size >= 19 and 13 or size >= 17 and 12 or 11)
    or (size >= 22 and 13 or size >= 19 and 12 or 11)
  local tile = size <= 12 and 1024 or 1 << tile_bits
  for _, blocks in ipairs({ resident, 1 }) do
    local threads = math.min(1024 // blocks, tile // 4)
    local width = math.min(math.max(groups // (128 * blocks), 256), widest(problem, device, blocks))
    local spreads = size >= (has_many and 22 or 20) and groups // width <= 1024 and not problem.query.has_custom
    wishes[#wishes + 1] = {
      variant = "split",
      threads = threads,
      rows = math.min(tile // threads, 16),
      blocks_per_sm = blocks,
      width = width,
      copies = 1,
      spread = spreads and 4 or 1,
      parts = size >= 22 and 1 or 2,
      is_exact = blocks > 1,
    }
  end
  return wishes
end

---@param problem Problem
---@param device Device
---@return Wish[]
local function wishes_for(problem, device)
  local asked, wishes = problem.query, {}
  local thread_bytes = problem.most_groups * asked.total_bytes
  local is_few = problem.most_groups == 1
    or thread_bytes <= (asked.has_custom and 1024 or math.min(128 * #asked.aggregates, 896))
  for _, list in ipairs({
    is_few and private_wishes(problem) or {},
    shared_wishes(problem, device),
    split_wishes(problem, device),
  }) do
    table.move(list, 1, #list, #wishes + 1, wishes)
  end
  return wishes
end

-- How often the threads and the rows of a wish are halved, in the order in which that is tried.
local CUTS = {
  { 0, 0 },
  { 0, 1 },
  { 1, 0 },
  { 1, 1 },
  { 0, 2 },
  { 2, 0 },
  { 1, 2 },
  { 2, 1 },
  { 2, 2 },
  { 3, 1 },
  { 2, 3 },
  { 3, 2 },
  { 2, 4 },
}

-- Any wish is right at any size, and so serves if none suits this one.
---@param variants table<string, Variant>
---@param problem Problem
---@param device Device
---@return Policy
return function(variants, problem, device)
  local wishes = wishes_for(problem, device)
  for _, sized in ipairs({ problem, setmetatable({ size_class = 0 }, { __index = problem }) }) do
    for _, wish in ipairs(wishes) do
      for _, cut in ipairs(wish.is_exact and { CUTS[1] } or CUTS) do
        local policy = setmetatable(
          { threads = wish.threads >> cut[1], rows = wish.rows >> cut[2] },
          { __index = wish }
        )
        if family.admits(variants[wish.variant], policy, sized, device) then
          return policy
        end
      end
    end
  end
  return {
    variant = problem.query.group and (problem.group_class < 6 and "shared" or "split") or "private",
    blocks_per_sm = 1,
  }
end
