-- The variants of the segments family that give whole segments to lanes, warps or blocks, for operators that commute.
-- What suits a size, and the default rule's thresholds, are as measured on Hopper.

local blocks = require("gen.blocks")
local formula = require("gen.formula")
local family = require("gen.family")

local KIB, MIB = 1 << 10, 1 << 20

-- For each class of mean length that is worth a block: the default's block, the batch of loads that its shortest
-- segments still fill, and the size of call up to which teams are faster.
local BLOCKS_FOR = {
  medium = { threads = 128, batch_bytes = 8 * KIB, teams_bytes = MIB },
  long = { threads = 128, batch_bytes = 16 * KIB, teams_bytes = 2 * MIB },
  longer = { threads = 256, batch_bytes = 32 * KIB, teams_bytes = 2 * MIB },
}

---@type table<string, Variant>
local variants = {}

---@param problem Problem
---@return boolean
local function runs_in_strips(problem)
  return not problem.scans and problem.by ~= "keys"
end

---@param problem Problem
---@return boolean
local function applies(problem)
  return runs_in_strips(problem) and problem.operator.commutes and problem.value_size <= 32
end

-- Whether a kernel has the path of segments/even.cu. Longer segments have few offsets to wait for, and with a count on
-- the device the host cannot tell their length.
---@param problem Problem
---@return boolean
local function tries_even(problem)
  return applies(problem) and problem.by == "offsets" and not (problem.mean or problem.device_count)
end

---@param problem Problem
---@return integer
local function work_bytes(problem)
  return math.max(problem.item.size, 4) << problem.size_class
end

---@param problem Problem
---@return boolean
local function suits_blocks(problem)
  local shape = BLOCKS_FOR[problem.mean]
  return applies(problem) and shape ~= nil and work_bytes(problem) > shape.teams_bytes
end

-- In teams, one block reads a giant segment alone.
---@param problem Problem
---@param device Device
---@return boolean
local function suits_teams(problem, device)
  local most_bytes = problem.mean == "huge" and 256 * KIB or math.max(32 * KIB * device.sm_count, 128 * KIB)
  return applies(problem) and work_bytes(problem) <= most_bytes and not suits_blocks(problem)
end

-- Strips combine item by item, which is slow for these operators. The other variants fold a batch of loads at once.
---@param problem Problem
---@return boolean
local function is_slow_in_strips(problem)
  return problem.operator.core == "moments" or problem.operator.indexed == true
end

-- An upper bound on the size of segments/fixup.cu's carry_pair.
---@param problem Problem
---@return integer
local function carries_bytes(problem)
  return 2 * problem.operator.size
end

---@param problem Problem
---@return Linear
local function carries_scratch(problem)
  return { fixed = blocks.mailbox_header, per_block = blocks.box_bytes(carries_bytes(problem)) }
end

-- What a block's teams read in one batch of loads, as segments/whole.cu sizes them.
---@param policy Policy
---@param problem Problem
---@return integer
local function team_tile(policy, problem)
  return policy.threads * math.max(policy.vectors * problem.pack.items // 2, 1)
end

variants.ranges = {
  template = "segments/ranges.cu",
  applies = applies,
  space = { threads = { 256, 512, 1024 }, vectors = { 1, 2, 4, 8 }, blocks_per_sm = { 1, 2 } },
  fits = function(policy, problem)
    return policy.threads * policy.blocks_per_sm <= 1024 and blocks.loads_fit(policy, problem)
  end,
  suits = function(_, problem)
    local beats_strips = work_bytes(problem) <= 32 * MIB or is_slow_in_strips(problem)
    return work_bytes(problem) > 128 * KIB and (problem.mean == "huge" or beats_strips and not suits_blocks(problem))
  end,
  geometry = function(policy, problem)
    return {
      threads = policy.threads,
      tile_items = team_tile(policy, problem),
      blocks_per_sm = policy.blocks_per_sm,
      min_blocks = policy.blocks_per_sm,
      max_blocks = policy.threads,
      tries_even = tries_even(problem),
      tagged = carries_scratch(problem),
    }
  end,
}

variants.teams = {
  template = "segments/teams.cu",
  applies = applies,
  space = { threads = { 256, 512, 1024 }, vectors = { 1, 2, 4, 8 } },
  fits = blocks.loads_fit,
  suits = function(_, problem, device)
    return suits_teams(problem, device)
  end,
  geometry = function(policy, problem, device)
    return {
      threads = policy.threads,
      tile_items = team_tile(policy, problem),
      -- Up to `few` segments get a block each. More get at least `least`, which is no more than `few`.
      blocks = function(tiles, segments)
        local few, least =
          1024 // policy.threads * device.sm_count, math.min(policy.threads, 512) * device.sm_count // 512
        return formula.max(tiles, formula.min(segments, formula.max((few + 1 - segments) * few, least)))
      end,
      min_blocks = problem.operator.size <= 24 and 1024 // policy.threads or 1,
      tries_even = tries_even(problem),
    }
  end,
}

-- What a block reads in one batch of loads, with an item as 4 bytes at least.
---@param policy Policy
---@param problem Problem
---@return integer
local function batch_bytes(policy, problem)
  return policy.threads * policy.vectors * math.max(problem.pack.bytes, 4 * problem.pack.items)
end

-- Enough blocks for segments/giants.cu to keep the memory busy.
---@param policy Policy
---@param problem Problem
---@param device Device
---@return integer
local function most_probers(policy, problem, device)
  local per_sm = math.max(64 * KIB // (policy.threads * policy.vectors * problem.pack.bytes), 1)
  return problem.by == "offsets" and math.min(per_sm * device.sm_count, 1024) or 0
end

variants.blocks = {
  template = "segments/blocks.cu",
  applies = applies,
  space = { threads = { 128, 256 }, vectors = { 1, 2, 4, 8 } },
  fits = blocks.loads_fit,
  suits = function(policy, problem)
    local batch = batch_bytes(policy, problem)
    return suits_blocks(problem)
      and batch > 4 * KIB
      and (batch <= BLOCKS_FOR[problem.mean].batch_bytes or policy.vectors == 1)
  end,
  geometry = function(policy, problem, device)
    local extra = most_probers(policy, problem, device)
    -- The most threads on an SM that leave each the registers for all of a batch's loads.
    local is_lean = device.arch >= 80 and policy.vectors * problem.pack.bytes <= 64 and problem.operator.size <= 16
    local threads_per_sm = not is_lean and 1024 or problem.operator.size <= 8 and 1536 or 1280
    return {
      threads = policy.threads,
      tile_items = 64 * KIB // math.max(problem.item.size, 4), -- for each prober, since more would delay a small call
      blocks = function(tiles, segments)
        return segments + formula.min(tiles, extra)
      end,
      min_blocks = threads_per_sm // policy.threads,
      tagged = extra > 0 and { fixed = blocks.mailbox_header + extra * carries_scratch(problem).per_block } or nil,
    }
  end,
}

-- The default policy, or nil where the variant `strips` is better or is the only one that applies.
---@param problem Problem
---@param device Device
---@return Policy?
local function default(problem, device)
  if suits_blocks(problem) then
    for _, vectors in ipairs({ 8, 4, 2, 1 }) do
      local policy = { variant = "blocks", threads = BLOCKS_FOR[problem.mean].threads, vectors = vectors }
      if family.admits(variants.blocks, policy, problem, device) then
        return policy
      end
    end
  end
  local bytes = work_bytes(problem)
  local vectors = (bytes <= 4 * KIB or problem.pack.bytes > 32) and 1 or bytes <= 16 * KIB and 2 or 4
  local sm_bytes = bytes // device.sm_count
  local needs_registers = problem.value_size > 16
  local threads = (sm_bytes <= 32 * KIB or needs_registers) and 256 or 512
  ---@type Policy
  local policy = { variant = "ranges", threads = threads, vectors = vectors, blocks_per_sm = 2 }
  if suits_teams(problem, device) then
    local is_narrow = needs_registers or problem.mean == "medium" or bytes <= 64 * KIB and not problem.mean
    policy = { variant = "teams", threads = is_narrow and 256 or 512, vectors = vectors }
  elseif sm_bytes > 128 * KIB and problem.mean ~= "huge" and not is_slow_in_strips(problem) then
    return nil -- strips lose less to skewed lengths
  elseif needs_registers and problem.pack.bytes <= 16 and problem.item.size >= 8 then
    policy.vectors = 8
  end
  return family.admits(variants[policy.variant], policy, problem, device) and policy or nil
end

return {
  variants = variants,
  default = default,
  runs_in_strips = runs_in_strips,
  tries_even = tries_even,
  suits_blocks = suits_blocks,
  suits_teams = suits_teams,
  carries_bytes = carries_bytes,
  carries_scratch = carries_scratch,
}
