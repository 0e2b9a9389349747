-- Sort's default rule. Its shapes are those that did best on an H200, and shrink where shared memory is smaller.

local family = require("gen.family")
local shares = require("gen.shares")

-- A policy without its bins, which are chosen to suit the size.
---@param variant string
---@param threads integer
---@param items integer
---@param tile? integer
---@param fill? integer
---@param sampler? string
---@return Policy
local function shaped(variant, threads, items, tile, fill, sampler)
  return { variant = variant, threads = threads, items = items, tile = tile, fill = fill, sampler = sampler }
end

---@param problem Problem
---@param size_class integer
---@return Policy
local function network(problem, size_class)
  local row = problem.row
  local run = size_class <= 17 and (row >= 512 and 8 or 4) or row >= 512 and 32 or 16
  run = math.min(run, problem.entry_bytes == 4 and 32 or 8, math.max(row, 2)) -- a shorter row would be padded
  return { variant = "network", run = run, threads = math.max(row // run, run >= 32 and 64 or run > 2 and 128 or 256) }
end

-- A policy of the variant `sieve` that suits the size, if one does.
---@param problem Problem
---@param size_class integer
---@return Policy?
local function sieve(problem, size_class)
  local row, by_offsets = problem.row or math.maxinteger, problem.by == "offsets"
  local function of(threads, share, short, items)
    return { variant = "sieve", threads = threads, share = share, short = short, items = items }
  end
  if row < 256 or problem.overwrites and (size_class <= 10 or row <= 1024) then
    return nil
  elseif size_class <= 10 or size_class == 11 and row <= 1024 then
    return of(256, 8, row == 256 and 256 or 1024, 2)
  elseif by_offsets then
    return size_class <= 14 and of(256, 32, 256, 8) or size_class <= 17 and of(512, 256, 256, 8) or nil
  elseif size_class == 11 then
    return of(512, 16, 2048, 2)
  elseif row <= 1024 then
    return nil
  elseif size_class <= 14 then
    return size_class <= 13 and of(512, 64, 128, 2)
      or problem.item.size == 8 and of(1024, 128, 128, 2)
      or of(512, 128, 128, 4)
  end
  return size_class == 15 and (problem.item.size <= 4 or row <= 16384) and of(1024, 256, 256, 4) or nil
end

-- Policies for segments that may be longer than a block holds, the best first.
---@param problem Problem
---@param size_class integer
---@param device Device
---@param add fun(wanted: any, policy: Policy)
local function add_long(problem, size_class, device, add)
  local size, is_light = problem.item.size, problem.item.size <= 4 and not problem.has_payload
  local is_whole, piece = not problem.by, size_class <= 20 and 16384 or 65536
  add(
    is_whole and size_class >= (size == 1 and 14 or 19),
    { variant = "tally", threads = 1024, piece = piece, parts = size_class <= 22 and 2 or 4 }
  )
  -- Without `out`, `digits` would take a second copy of the keys.
  add(problem.huge and problem.no_keys and size > 2, shaped("scatter", 512, 32, 32, 50))
  add(problem.huge and problem.no_keys and size > 2, shaped("scatter", 256, 32, 32, 50))
  add(
    problem.huge or is_whole and size <= 2 and size_class >= (size == 1 and 15 or problem.item.integer and 20 or 21),
    shaped("digits", 256, 16, size_class > 22 and 32 or 16)
  )
  if problem.by == "offsets" then
    add(size_class <= 13, shaped("gather", 256, 32, 8, 25))
    add(size_class <= 20, shaped("gather", 256, 16, 16, 25))
    add(size_class <= 21, shaped("gather", 512, 32, 16, 25))
    add(true, shaped("scatter", 256, 24, 16, 33))
    add(true, shaped("scatter", 256, 32, 32, 50))
    return
  end
  add(size_class <= 15, shaped("gather", 256, 8, 4, 25, "tiles"))
  local wants_full_tasks = is_whole and is_light and size == 4 and shares.has_few_sms(device)
  add(wants_full_tasks and size_class <= 18, shaped("gather", 512, 16, 16, 33, "tiles"))
  add(wants_full_tasks and size_class <= 20, shaped("gather", 256, 32, 16, 50, "kernel"))
  add(size_class <= 18, shaped("gather", 256, 16, 4, 25, "tiles"))
  add(size_class <= 20 and size == 8, shaped("gather", 512, 24, 16, 33, "tiles"))
  add(size_class <= 20, shaped("gather", 512, 32, size_class == 20 and 16 or 8, 25, "tiles"))
  local tile = size == 8 and 16 or 32
  local is_bare = is_light and (size == 4 or not problem.ties_show)
  local row_fill = (size_class > 22 or is_bare) and 50 or 33
  add(problem.row and problem.row <= 1 << 20, shaped("gather", 256, is_bare and 32 or 24, tile, row_fill, "kernel"))
  add(size_class <= 22, shaped("gather", 512, size == 8 and 24 or 32, 16, 33, "kernel"))
  add(size_class <= 23, shaped("scatter", 256, is_light and 32 or 16, 16, 33))
  add(size_class <= 26 and not is_bare, shaped("scatter", 256, 16, tile, 50))
  add(true, shaped("scatter", 256, size == 8 and 24 or 32, 32, 50))
end

-- The sample grows with the bins, and the fuller the tasks are, the larger it must be to keep them from overflowing.
---@param policy Policy
---@param problem Problem
---@return integer
local function least_bins(policy, problem)
  if policy.fill == 50 then
    return policy.variant == "scatter" and 512 or math.min((problem.row or 0) // 1024, 1024)
  end
  return policy.fill == 33
      and policy.sampler == "tiles"
      and math.min(math.min(problem.row or math.maxinteger, 1 << problem.size_class) // 2048, 512)
    or 0
end

-- Gives a policy the fewest bins that the problem and the device admit, and shrinks its `tile` and `items` until some
-- number of bins is admitted. Says whether that succeeded.
---@param policy Policy
---@param variant Variant
---@param problem Problem
---@param device Device
---@return boolean
local function settle(policy, variant, problem, device)
  local all_bins = family.space(variant, problem, device).bins or { false }
  while true do
    for _, bins in ipairs(all_bins) do
      policy.bins = bins or nil
      if (bins or 0) >= least_bins(policy, problem) and family.admits(variant, policy, problem, device) then
        return true
      end
    end
    local larger = (policy.tile or 0) >= (policy.items or 0) and "tile" or "items"
    if (policy[larger] or 0) <= 8 then
      return false
    end
    policy[larger] = policy[larger] > 16 and 16 or 8
  end
end

---@param variants table<string, Variant>
---@param problem Problem
---@param device Device
---@return Policy
return function(variants, problem, device)
  local size_class, row = problem.size_class > 0 and problem.size_class or 28, problem.row
  ---@type Policy[]
  local candidates = {}
  local function add(wanted, policy)
    candidates[#candidates + 1] = wanted and policy or nil
  end

  add(true, sieve(problem, size_class))
  if row then
    add(row < 512 or row <= 1024 and problem.entry_bytes == 4, network(problem, size_class))
    add(row <= 4096, shaped("block", row <= 1024 and 128 or 256, row <= 512 and 8 or row <= 2048 and 16 or 32))
    add(row <= 2048, { variant = "network", threads = 256, run = 8 })
    add(row == 8192, shaped("block", size_class > 20 and 256 or 512, 32))
  end
  add_long(problem, size_class, device, add)
  add(true, shaped("digits", 256, 16, 16))
  for _, policy in ipairs(candidates) do
    if settle(policy, variants[policy.variant], problem, device) then
      return policy
    end
  end
  error("no sort fits this device", 0)
end
