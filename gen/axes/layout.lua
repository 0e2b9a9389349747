-- What the variants of gen/axes/ share: a call's sizes, and how a block's threads are laid over the matrix.
-- templates/axes/cells.cu explains slabs, strips and cells.

local formula = require("gen.formula")
local limits = require("gen.limits")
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
---@field is_one_turn? boolean a block or a cluster holds a whole line at once
---@field across? integer threads to a row, where that is known before the call
---@field most_across? integer
---@field down? integer threads to a column
---@field has_one_strip? boolean
---@field has_pivots? boolean see templates/axes/parts.cu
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

-- Whether the columns are long and their rows start off a boundary of 64 bytes, as templates/axes/cells.cu explains.
---@param problem Problem
---@return boolean
function layout.drifts(problem)
  local is_long = problem.inner_class ~= nil and (problem.length_class or math.huge) > limits.DRIFT_ROWS
  return is_long and (problem.straddles ~= nil or problem.width < problem.pack.items)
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
    or bytes <= (problem.scans and 144 or 256) and loads * width <= 128 and (cells == 1 or width * cells <= 8)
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

-- The threads that a row of the problem's class could keep busy: a power of two.
---@param policy Policy
---@param problem Problem
---@return integer
function layout.row_cells(policy, problem)
  return math.max((problem.inner_class or 1) // (layout.width(policy, problem) * (policy.pieces or 1)), 1)
end

-- Cuts the columns into strips. Gives the threads across a strip, and the number of strips.
---@param policy Policy
---@param problem Problem
---@return integer, Amount
function layout.strips(policy, problem)
  local cells, columns = layout.row_cells(policy, problem), layout.width(policy, problem) * (policy.pieces or 1)
  local across = math.min(policy.across or cells, cells)
  return across, across == cells and 1 or ceil_div(layout.inner, across * columns)
end

-- The values of `cluster`. From sm_120 a store into another block's shared memory is a call of the driver.
---@param device Device
---@return integer[]
function layout.clusters(device)
  return device.arch >= 90 and device.arch < 120 and { 1, 2, 4, 8, 16 } or { 1 }
end

-- Whether a block has the shared memory, and two SMs can hold a whole cluster of them.
---@param policy Policy
---@param static_bytes integer
---@param dynamic_bytes integer
---@param device Device
---@return boolean
function layout.cluster_fits(policy, static_bytes, dynamic_bytes, device)
  local on_each = math.max(policy.cluster // 2, 1)
  return static_bytes <= 46 << 10
    and on_each * policy.threads <= 1024
    and on_each * (static_bytes + dynamic_bytes + 1536) <= device.shared_bytes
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
      cluster = geometry.cluster,
      dependent = device.arch >= 90,
    },
  }
end

return layout
