-- The default rule of aggregates. It lists wishes, which are policies in order of preference, and takes the first that
-- the problem and the device admit. Its thresholds are Hopper's.

local family = require("gen.family")
local shares = require("gen.shares")
local tables = require("gen.aggregate.tables")

---@alias Wish table<string, any> a policy to try. Unless it `is_exact`, it may be tried with fewer threads or rows

-- The widest table that `resident` blocks of an SM each have room for.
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

-- One block for a small input, or one cluster for a larger, since its blocks merge their tables cheaply. Else nil.
---@param variant string
---@param problem Problem
---@param device Device
---@param threads? integer of each block of a cluster, if one may be used
---@return Wish?
local function small_walk(variant, problem, device, threads)
  local count, row_bytes = 1 << problem.size_class, math.max(problem.query.row_bytes, 8)
  local wish = { variant = variant, blocks_per_sm = 0, cluster = 1, ahead = 0 }
  threads = device.arch >= 90 and threads or nil
  if count <= 1024 or count * row_bytes <= (threads and 1 << 14 or 1 << 16) then
    wish.threads = math.min(count // (row_bytes > 16 and 2 or 4), 1024)
  elseif count <= 1 << (problem.most_groups > 1024 and 15 or 14) and threads then
    wish.threads, wish.cluster = threads, math.min(2048 // threads, count // (2 * threads))
    wish.is_exact = true
  else
    return nil
  end
  wish.rows = math.min(count // (wish.threads * wish.cluster), 8)
  return wish
end

-- A wish for many blocks: about a tile for each SM, and larger tiles as the input grows.
---@param variant string
---@param problem Problem
---@param device Device
---@return Wish
local function walk(variant, problem, device)
  local count, is_wide = shares.as_on_h200(1 << problem.size_class, device), problem.query.row_bytes > 16
  local rows = is_wide and (count <= 1 << 22 and 2 or 4) or count >= 1 << 19 and 8 or 4
  local threads = math.min(math.max(count // (128 * rows), 256), is_wide and count > 1 << 22 and 1024 or 512)
  return { variant = variant, threads = threads, rows = rows, blocks_per_sm = 1, cluster = 1, ahead = 0 }
end

---@param wish Wish
---@param changes Wish
---@return Wish
local function but(wish, changes)
  return setmetatable(changes, { __index = wish })
end

---@param problem Problem
---@param device Device
---@return Wish[]
local function private_wishes(problem, device)
  local is_narrow, bytes = problem.query.row_bytes <= 16, problem.query.row_bytes << problem.size_class
  local skips = problem.most_groups == 1 and problem.query.where and bytes >= 1 << 23
  local lazy, usual = skips and problem.lazy_values[#problem.lazy_values] or 0, walk("private", problem, device)
  local wishes = { small_walk("private", problem, device, 256) }
  if skips or bytes >= 1 << 24 then
    local threads, rows = is_narrow and not skips and 512 or 1024, not is_narrow and 2 or skips and 4 or 8
    wishes[1] = but(usual, { threads = threads, rows = rows, blocks_per_sm = 2, is_exact = true })
  end
  wishes[#wishes + 1] = usual
  for _, wish in ipairs(wishes) do
    wish.lazy = lazy
  end
  return wishes
end

-- Slices shorten each block's work on its table, while the input leaves SMs idle.
---@param problem Problem
---@param device Device
---@return Wish?
local function small_shared(problem, device)
  local groups = problem.most_groups
  local threads = groups <= 1024 and 256 or groups <= 1 << 14 and 512 or groups <= 1 << 17 and 1024 or nil
  local wish = small_walk("shared", problem, device, threads)
  if not wish then
    return nil
  end
  local slices = wish.cluster == 1 and 128 or groups <= 1024 and 4 or 128 // wish.cluster
  local width = math.max(groups // slices, math.min(groups, wish.cluster == 1 and 512 or 256), 16)
  if width > 8192 and groups <= 1 << 22 and problem.size_class <= 11 and problem.result_bytes <= 4 then
    width, wish.threads, wish.rows = 8192, 256, 4 -- small blocks, so that several slices share an SM
  elseif width > 8 * wish.threads and wish.cluster == 1 then
    wish.threads, wish.rows = 1024, math.max(wish.threads * wish.rows // 1024, 1)
  end
  wish.width, wish.copies = width, 1
  return width <= math.min(widest(problem, device, 1), 8192) and wish or nil
end

-- The fewer the blocks, the shorter the merge. So a wide table gets one block for each SM. So does a table that is
-- narrow enough to merge through boxes, and that one also needs copies against bank conflicts.
---@param problem Problem
---@param device Device
---@return Wish[]
local function shared_wishes(problem, device)
  local size, groups, wishes = problem.size_class, problem.most_groups, { small_shared(problem, device) }
  local usual = but(walk("shared", problem, device), { width = math.max(groups, 16), copies = 1 })
  local whole_sm = but(usual, { threads = 1024, rows = 8 })
  if groups > widest(problem, device, 1) and groups >= 64 then
    local slices = groups / tables.width_of({ width = "full" }, problem, device)
    wishes[#wishes + 1] = slices <= 4 and size >= (slices <= 2 and 20 or 23) and but(whole_sm, { width = "full" })
      or nil
  elseif groups > 4096 then
    local two_tiles = but(whole_sm, { rows = 4, ahead = device.arch >= 90 and size >= 20 and 1 or 0 })
    wishes[#wishes + 1] = size >= 23 and whole_sm or size >= 18 and two_tiles or nil
  else
    local is_narrow = groups <= 128
    if is_narrow and size >= 20 and size <= 24 then
      wishes[#wishes + 1] = but(whole_sm, { copies = 16, is_exact = true })
    elseif is_narrow and size >= 16 then
      usual.threads, usual.rows, usual.copies = 512, 8, 4
    end
    local is_large = shares.as_on_h200(1 << size, device) >= 1 << 20
    wishes[#wishes + 1] = is_large and but(usual, { blocks_per_sm = 2, is_exact = true }) or nil
    wishes[#wishes + 1] = size >= 20 and whole_sm or usual
    wishes[#wishes + 1] = but(usual, { copies = 1 })
  end
  return wishes
end

-- For a large output, of which the rows touch little. A user's operator is left out, since its common groups would not
-- be shared among the blocks.
---@param problem Problem
---@return Wish[]
local function sparse_wishes(problem)
  local size = problem.size_class
  local least_class = math.max(size + (problem.result_bytes > 4 and 4 or 5), 21)
  if size > 18 or problem.group_class < least_class or problem.query.has_custom then
    return {}
  end
  local threads, rows = size == 18 and 1024 or 512, (size == 18 or size <= 11) and 2 or 4
  local width = 1 << math.min(math.max(size - 3, 10), 13)
  return { { variant = "sparse", threads = threads, rows = rows, blocks_per_sm = 1, ahead = 0, width = width } }
end

-- Small inputs want many blocks, and large ones long runs, so tiles grow with the input. Each block gets one
-- bucket if it can.
---@param problem Problem
---@param device Device
---@return Wish[]
local function split_wishes(problem, device)
  local size, groups, wishes = problem.size_class, problem.most_groups, {}
  local has_many = groups > 128 * widest(problem, device, 1)
  local tile = 1 << math.min(math.max(size - 7, has_many and size > 10 and 11 or 10), 14)
  local resident = (has_many and size <= 20 or not has_many and size >= 22 and size <= 23) and 2 or 1
  local sms = 1 << math.floor(math.log(device.sm_count, 2))
  for _, blocks in ipairs({ resident, 1 }) do
    local threads = math.min(1024 // blocks, tile // 4)
    wishes[#wishes + 1] = {
      variant = "split",
      threads = threads,
      rows = math.min(tile // threads, 16),
      blocks_per_sm = blocks,
      ahead = size > 21 and blocks == 1 and device.arch >= 90 and 1 or 0,
      width = math.min(math.max(groups // (sms * blocks), 16), widest(problem, device, blocks)),
      is_exact = blocks > 1,
    }
  end
  return wishes
end

-- Whether the rows take less time to add with 32-bit atomics than a table for each thread takes to clear and merge.
---@param problem Problem
---@return boolean
local function atomics_end_sooner(problem)
  for _, each in ipairs(problem.query.aggregates) do
    if each.kind ~= "integer_sum" or each.result.size > 4 then
      return false
    end
  end
  return problem.size_class <= 13 and problem.most_groups > 8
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
    is_few and not atomics_end_sooner(problem) and private_wishes(problem, device) or {},
    shared_wishes(problem, device),
    sparse_wishes(problem),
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

-- Takes the first wish that suits the size, or else the first that fits at all, since any is right at any size.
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
