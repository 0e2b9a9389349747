-- What select and table share about `fetch=direct`, under which a lane holds `vectors` items or rows in registers.

local family = require("gen.family")

local direct = {}

-- The values of `vectors`, called lengths here, under `fetch=direct`. The other kinds of `fetch` have odd ones.
local LENGTHS = { 2, 4, 8, 16 }

-- Adds `fetch=direct` and its lengths to a job's space.
---@param space Space
---@return Space
function direct.widen(space)
  table.insert(space.fetch, "direct")
  space.vectors = table.move(LENGTHS, 1, #LENGTHS, #space.vectors + 1, { table.unpack(space.vectors) })
  return space
end

-- Whether the policy's `vectors` goes with its `fetch`. Where nothing is staged, the policy's `load` makes no
-- difference.
---@param policy Policy
---@param row_bytes integer of registers
---@return boolean
function direct.fits(policy, row_bytes)
  if policy.fetch ~= "direct" then
    return policy.vectors % 2 == 1
  end
  local has_length = policy.vectors % 2 == 0 and policy.vectors * row_bytes <= 160
  return has_length and policy.load == "vectors" and policy.variant ~= "rounds"
end

-- Narrows each variant's `suits`: on Hopper `fetch=direct` wins only while the GPU holds all the tiles at once.
---@param variants table<string, Variant>
---@return table<string, Variant>
function direct.confine(variants)
  for _, variant in pairs(variants) do
    local suits = variant.suits --[[@as function]]
    function variant.suits(policy, problem, device)
      local is_late = policy.fetch == "direct" and 1 << problem.size_class > 1024 * policy.vectors * device.sm_count
      return not is_late and suits(policy, problem, device)
    end
  end
  return variants
end

-- `blocks` is the most tiles, or `waves` the most for each SM, and `longest` the most `vectors`.
-- The thresholds are Hopper's.
local SHAPES = {
  { variant = "cluster", blocks = 1, warps = 8, longest = 4 },
  { variant = "cluster", blocks = 8, warps = 8, longest = 8 },
  { variant = "tree", radix = 32, warps = 16, longest = 4, blocks = 32 },
  { variant = "tree", radix = 128, warps = 16, longest = 4, waves = 0.5 },
  { variant = "tree", radix = 128, warps = 16, longest = 8, waves = 1 },
  { variant = "tree", radix = 32, warps = 16, longest = 8, waves = 1 },
}

-- The first of SHAPES that holds the input, with the shortest length that will do. There is none for a large input.
-- Rows of several columns are more work, and are spread over `spread` times as many SMs.
---@param variants table<string, Variant>
---@param spread integer
---@param problem Problem
---@param device Device
---@return Policy?
function direct.default(variants, spread, problem, device)
  for _, shape in ipairs(SHAPES) do
    local most_tiles = shape.blocks or math.min(shape.waves * spread, 1) * device.sm_count
    for _, vectors in ipairs(LENGTHS) do
      local own = { fetch = "direct", vectors = vectors, load = "vectors", store = "vectors", scan = "shuffles" }
      own.prefetch_mib, own.batch = 0, 2
      local policy = setmetatable(own, { __index = shape }) --[[@as Policy]]
      local holds = vectors <= shape.longest and 1 << problem.size_class <= most_tiles * 32 * shape.warps * vectors
      if holds and family.admits(variants[shape.variant], policy, problem, device) then
        return policy
      end
    end
  end
end

return direct
