-- The default rule of aggregates. Its thresholds are Hopper's.

local family = require("gen.family")
local tables = require("gen.aggregate_tables")

-- The shapes of a grid to try in turn, as threads, rows, blocks for each SM, and whether to load ahead.
---@param problem Problem
---@return integer[][]
local function walk_shapes(problem)
  local count, bytes = 1 << problem.size_class, math.max(problem.query.row_bytes, 8) << problem.size_class
  if bytes <= 1 << 15 or count <= 1024 then
    local threads = count > 1024 and 1024 or bytes > 1 << 13 and 512 or 256
    return { { threads, count // threads, 0, 0 }, { 512, count // 512, 0, 0 }, { 256, 4, 0, 0 }, { 128, 4, 0, 0 } }
  end
  local rows = bytes // count > 16 and count <= 1 << 17 and 2 or 4
  local threads = math.min(math.max(count // (128 * rows), 256), 1024)
  local ahead = count > 1 << 19 and problem.most_groups > 1 and 1 or 0
  return {
    { threads, rows, 1, ahead },
    { threads, rows, 1, 0 },
    { 512, rows, 1, 0 },
    { 256, rows, 1, 0 },
    { 128, rows, 1, 0 },
  }
end

---@param problem Problem
---@param add fun(policy: table<string, Word>)
local function prefer_private(problem, add)
  local lazy, bytes = problem.lazy_values, problem.query.row_bytes << problem.size_class
  local shapes = walk_shapes(problem)
  if bytes >= 1 << 26 then
    table.insert(shapes, 1, { 1024, problem.query.row_bytes > 8 and 2 or 4, 2, 0 })
  end
  for _, shape in ipairs(shapes) do
    add({
      variant = "private",
      threads = shape[1],
      rows = shape[2],
      blocks_per_sm = shape[3],
      ahead = shape[4],
      lazy = problem.most_groups == 1 and bytes >= 1 << 23 and lazy[#lazy] or 0,
    })
  end
end

---@param problem Problem
---@param width integer
---@param add fun(policy: table<string, Word>)
local function prefer_shared(problem, width, add)
  local shapes, is_large = walk_shapes(problem), problem.size_class >= 23
  if is_large then
    table.insert(shapes, 1, { 1024, 8, 1, 1 })
  elseif width >= 2048 and shapes[1][3] == 1 then
    table.insert(shapes, 1, { 1024, 4, 1, 1 })
  end
  for _, shape in ipairs(shapes) do
    for _, copies in ipairs(is_large and { 16, 4, 1 } or { 1 }) do
      add({
        variant = "shared",
        threads = shape[1],
        rows = shape[2],
        blocks_per_sm = shape[3],
        ahead = shape[4],
        width = width,
        copies = copies,
      })
    end
  end
end

---@param problem Problem
---@param width integer
---@param add fun(policy: table<string, Word>)
local function prefer_split(problem, width, add)
  local rows = problem.size_class >= 21 and 16 or problem.size_class >= 19 and 8 or 4
  local shapes = { { 512, rows, 2 }, { 1024, rows, 1 }, { 1024, rows // 2, 1 }, { 512, 4, 1 }, { 512, 2, 1 } }
  for _, shape in ipairs(shapes) do
    add({
      variant = "split",
      threads = shape[1],
      rows = shape[2],
      blocks_per_sm = shape[3],
      width = width,
      copies = 1,
      spread = width * 1024 >= problem.most_groups and not problem.query.has_custom and 4 or 1,
      parts = 2,
    })
  end
end

-- The policies that the default rule tries in turn.
---@param problem Problem
---@param device Device
---@return table<string, Word>[]
local function preferences(problem, device)
  local wanted, asked, groups = {}, problem.query, problem.most_groups
  local function add(policy)
    wanted[#wanted + 1] = policy
  end
  local thread_bytes = groups * asked.total_bytes
  if groups == 1 or thread_bytes <= (asked.has_custom and 1024 or #asked.aggregates > 1 and 448 or 128) then
    prefer_private(problem, add)
  end
  local widest = 16
  while 2 * widest * (asked.cell_bytes + asked.extra_bytes) + tables.static_bytes <= device.shared_bytes do
    widest = 2 * widest
  end
  widest = math.min(widest, 32768, math.max(groups, 16))
  -- Slices shorten each block's work on its table, and the merge, while the input leaves SMs idle.
  local width = math.min(widest, math.max(groups >> math.max(19 - problem.size_class, 0), groups >> 7, 512))
  local slices = groups // width
  if slices <= 2 or slices << problem.size_class <= 1 << 21 or groups < 64 then
    prefer_shared(problem, width, add)
  end
  prefer_split(problem, math.min(widest, math.max(groups >> 7, 16)), add)
  return wanted
end

-- Any of the preferences is right at any size, and so serves if none suits this one. The last resort is the smallest.
---@param variants table<string, Variant>
---@param problem Problem
---@param device Device
---@return Policy
return function(variants, problem, device)
  local wanted = preferences(problem, device)
  for _, sized in ipairs({ problem, setmetatable({ size_class = 0 }, { __index = problem }) }) do
    for _, policy in ipairs(wanted) do
      if family.admits(variants[policy.variant], policy, sized, device) then
        return policy
      end
    end
  end
  local variant = problem.most_groups == 1 and "private" or problem.group_class < 6 and "shared" or "split"
  return { variant = variant, rows = 1, blocks_per_sm = 1 }
end
