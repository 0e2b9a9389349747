-- What the variants of gen/axes/ share: a call's sizes, and how a block's threads stand in a matrix.

local formula = require("gen.formula")
local steps = require("gen.steps")

local min, max, ceil_div = formula.min, formula.max, formula.ceil_div

-- The items are [outer][length][inner]. runtime/calls/segments.c gives these, after the two of gen/steps.lua.
local layout = {
  outer = formula.input({ name = "outer", input = 3 }),
  length = formula.input({ name = "length", input = 4 }),
  inner = formula.input({ name = "inner", input = 5 }),
  round_length = formula.input({ name = "round_length", input = 6 }), -- up to a power of two
}

---@class CellGeometry: Geometry
---@field width integer the columns of one load
---@field is_one_batch? boolean no thread has more than one batch of loads for a result
---@field may_cut? boolean a slab may be more than a tile
---@field may_join? boolean a tile may be several slabs

---@param amount Amount
---@param least Amount
---@param most Amount
---@return Amount
function layout.clamp(amount, least, most)
  return max(min(amount, most), least)
end

-- The bytes of an item, or of a scan's result if that is wider.
---@param problem Problem
---@return integer
function layout.size(problem)
  return math.max(problem.item.size, problem.scans and problem.result.size or 1)
end

-- The values of `width`, which is the most columns that one load takes.
---@param problem Problem
---@return integer[]
function layout.widths(problem)
  local has_structs = problem.item.kind == "struct" or problem.scans and problem.result.kind == "struct"
  local size, widths = layout.size(problem), { 1 }
  while not has_structs and 2 * widths[#widths] * size <= 16 do
    widths[#widths + 1] = 2 * widths[#widths]
  end
  return widths
end

---@param policy Policy
---@param problem Problem
---@return integer
function layout.width(policy, problem)
  return (problem.inner_class or problem.scans) and math.min(policy.width, problem.width or 1) or 1
end

-- The values of `run`.
---@param problem Problem
---@return integer[]
function layout.runs(problem)
  return layout.size(problem) > 16 and { 1, 2 } or { 2, 4, 8, 16, 32 }
end

-- Whether a thread has the registers for `cells` loads in each of its rows, and for their totals.
---@param policy Policy
---@param problem Problem
---@param cells integer
---@return boolean
function layout.registers_fit(policy, problem, cells)
  local loads, width = policy.run * cells, policy.width
  local bytes = loads * math.max(width * math.max(problem.item.size, problem.result.size), 4)
  return loads == 1
    or loads == 2 and width == 1 and layout.size(problem) <= 16
    or bytes <= (problem.scans and 128 or 256) and loads * width <= 128 and (cells == 1 or width * cells <= 8)
end

-- Whether a block also has the shared memory for its threads' cells.
---@param policy Policy
---@param problem Problem
---@return boolean
function layout.cells_fit(policy, problem)
  local columns = (problem.inner_class and policy.width or 1) * (policy.pieces or 1)
  return layout.registers_fit(policy, problem, policy.pieces or 1)
    and policy.threads * columns * problem.value_size <= 40 << 10
end

-- Cuts the columns into strips, so that about `down` threads can share a column, but with at least `across` threads to
-- a row. Gives the threads to a row and the number of strips.
---@param policy Policy
---@param problem Problem
---@param down Amount
---@param is_whole? boolean a block takes whole rows
---@return Amount, Amount
function layout.strips(policy, problem, down, is_whole)
  if not problem.inner_class then
    return 1, 1
  elseif is_whole then
    return layout.inner // layout.width(policy, problem), 1
  end
  local least = policy.across
  local cells = ceil_div(layout.inner, layout.width(policy, problem) * (policy.pieces or 1))
  local narrowest = 2 * least - least * min(cells // (2 * least), 1) -- a second strip must be worth having
  local strips = ceil_div(cells, max(policy.threads // least // down * least, narrowest))
  return min(ceil_div(cells, strips * least) * least, cells), strips
end

-- How many threads to a row a block has at most, where it could have more of them share a column.
---@param policy Policy
---@param problem Problem
---@return integer
function layout.most_across(policy, problem)
  local cells = math.max((problem.inner_class or 1) // layout.width(policy, problem), 1)
  return policy.across and math.min(2 * policy.across, cells) or cells
end

-- The one step of a variant.
---@param kernel string
---@param grid Amount[]
---@param arguments Amount[] after the call's struct
---@param geometry Geometry
---@param device Device
---@return Step[]
function layout.launch(kernel, grid, arguments, geometry, device)
  return {
    {
      kernel = kernel,
      grid = grid,
      block = { geometry.threads },
      arguments = { steps.struct, table.unpack(arguments) },
      shared_bytes = geometry.shared_bytes,
      dependent = device.arch >= 90,
    },
  }
end

return layout
