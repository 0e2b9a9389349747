-- Bit fields: how many bits are set, or which. The count is a reduce over bytes. The indices of fewer than 2^32 bits
-- have kernels of their own, and those of any number can be a select by a mask.

local blocks = require("gen.blocks")
local family = require("gen.family")
local formula = require("gen.formula")
local operators = require("gen.operators")
local reduce = require("gen.families.reduce")
local selection = require("gen.selection")
local steps = require("gen.steps")
local types = require("gen.types")

-- A field is read in whole words from the start of an aligned vector, which adds up to this many bits.
local SLACK_BITS = 127 + 31

-- Another family's variant, for the problems that give one kind of result.
---@param variant Variant
---@param gives string
---@param template string
---@return Variant
local function borrow(variant, gives, template)
  local function applies(problem)
    return problem.gives == gives
  end
  return setmetatable({ template = template, applies = applies }, { __index = variant })
end

local variants = { strided = borrow(reduce.variants.strided, "count", "bits/count.cu") }
for name, variant in pairs(selection.variants) do
  variants[name] = borrow(variant, "indices", variant.template)
end

---@param problem Problem
---@return boolean
local function lists_few_enough(problem)
  return problem.gives == "indices" and not problem.wide
end

variants.recount = {
  template = "bits/recount.cu",
  -- The result may overwrite a count on the device, which some block may not yet have read.
  applies = function(problem)
    return lists_few_enough(problem) and not problem.device_count
  end,
  space = { threads = { 128, 256, 512, 1024 }, words = { 4, 16 }, vectors = { 1, 2 } },
  suits = function(policy, problem, device)
    return problem.size_class <= 19 and 1 << problem.size_class <= 2 * device.sm_count * policy.threads * policy.words
  end,
  geometry = function(policy)
    local tile_bits = policy.threads * policy.words
    return {
      threads = policy.threads,
      tile_items = tile_bits,
      blocks = function()
        return formula.ceil_div(steps.items + SLACK_BITS, tile_bits)
      end,
      blocks_per_sm = 2,
    }
  end,
}

-- The shared memory of a warp of bits/strips.cu. Its queue holds a batch of which up to 2% is set.
local ROOM_BYTES = 5824

variants.strips = {
  template = "bits/strips.cu",
  applies = lists_few_enough,
  space = { threads = { 256, 512, 1024 }, blocks_per_sm = { 1, 2, 4 }, rows = { 4, 8 } },
  fits = function(policy, _, device)
    local warps = policy.threads // 32
    local bytes = warps * ROOM_BYTES + 2048
    return policy.blocks_per_sm * bytes <= device.shared_bytes and policy.blocks_per_sm * warps <= 32
  end,
  -- Every block reads every earlier block's count, so there must not be too many.
  suits = function(policy, problem)
    return problem.size_class >= 18 and 1 << problem.size_class <= 2048 * policy.threads * 8 * policy.threads
  end,
  geometry = function(policy, _, device)
    -- A strip has from 1 to 64 rows of 1024 bits, and a grid of the longest is rounded up to whole waves.
    local wave = policy.blocks_per_sm * device.sm_count
    local fewest = formula.ceil_div(steps.items + SLACK_BITS, 64 * 32 * policy.threads)
    return {
      threads = policy.threads,
      tile_items = 32 * policy.threads,
      blocks = function(tiles)
        return formula.min(tiles, formula.ceil_div(fewest, wave) * wave)
      end,
      min_blocks = policy.blocks_per_sm,
      shared_bytes = policy.threads // 32 * ROOM_BYTES,
      tagged = { fixed = blocks.mailbox_header, per_block = blocks.spaced_box_bytes(4) },
      room_bytes = ROOM_BYTES,
    }
  end,
}

-- The default for indices is the first of these that the problem allows. It serves up to `bits`, and up to
-- `bits_per_sm` for each SM. The thresholds are Hopper's.
local SHAPES = {
  { bits = 1 << 10, variant = "recount", threads = 128, words = 4, vectors = 1 },
  { bits = 1 << 15, variant = "recount", threads = 256, words = 4, vectors = 1 },
  { bits = 1 << 18, variant = "recount", threads = 512, words = 4, vectors = 2 },
  { bits = 1 << 18, variant = "recount", threads = 512, words = 16, vectors = 2 },
  { bits_per_sm = 1 << 15, variant = "strips", threads = 256, blocks_per_sm = 1, rows = 4 },
  { bits_per_sm = 1 << 17, variant = "strips", threads = 256, blocks_per_sm = 4, rows = 4 },
  { variant = "strips", threads = 512, blocks_per_sm = 1, rows = 8 },
}

---@param problem Problem
---@param device Device
---@return Policy
local function default_for_indices(problem, device)
  local bits = 1 << problem.size_class
  for _, shape in ipairs(SHAPES) do
    local policy = setmetatable({}, { __index = shape }) --[[@as Policy]]
    local serves = bits <= (shape.bits or bits) and bits <= (shape.bits_per_sm or bits) * device.sm_count
    if serves and family.admits(variants[shape.variant], policy, problem, device) then
      return policy
    end
  end
  return selection.default(problem, device)
end

---@type Family
return {
  variants = variants,

  complete = function(problem)
    problem.item = types.named("u8")
    if problem.gives == "count" then
      problem.op, problem.result = "sum", types.named("u64")
      problem.operator = operators.of(problem)
      -- A count's size classes go by 32-bit words, and reduce's rules go by items.
      problem.size_class = problem.size_class > 0 and problem.size_class + 2 or 0
    else
      problem.test, problem.no_items, problem.result = "mask", 1, problem.item
      selection.complete(problem, "wt_bits")
    end
  end,

  default = function(problem, device)
    return (problem.gives == "indices" and default_for_indices or reduce.default)(problem, device)
  end,

  likeness = function(problem)
    return problem.gives
  end,
}
