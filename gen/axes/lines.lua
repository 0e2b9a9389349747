-- The variant that gives each thread whole columns, for a reduce or a scan.

local formula = require("gen.formula")
local layout = require("gen.axes.layout")

---@param policy Policy
---@param problem Problem
---@return integer
local function batch_rows(policy, problem)
  return policy.run * (problem.inner_class and 1 or layout.width(policy, problem))
end

---@type Variant
return {
  template = "axes/lines.cu",
  space = function(problem)
    return {
      threads = { 128, 256, 512 },
      width = layout.widths(problem),
      run = layout.runs(problem),
      lines = { 1, 2, 4 },
      lockstep = { 0, 1 },
    }
  end,
  fits = function(policy, problem)
    return layout.registers_fit(policy, problem, policy.lines)
  end,
  -- Long columns need enough threads to fill the GPU. The thresholds are Hopper's.
  suits = function(policy, problem, device)
    local length = problem.length_class or (1 << 20)
    local columns = math.max((1 << problem.size_class) // length, problem.inner_class or 0)
    return policy.width <= ((problem.inner_class or problem.scans) and problem.width or 1)
      and policy.run <= math.max(length, 2)
      and (policy.lines == 1 or length <= batch_rows(policy, problem))
      and (policy.lockstep == 0 and policy.threads <= 256 or layout.drifts(problem))
      and (length <= 64 or problem.inner_class ~= nil and columns >= 128 * device.sm_count)
  end,
  geometry = function(policy, problem, device)
    local threads, width = policy.threads, layout.width(policy, problem)
    local cells = problem.inner_class and layout.inner // width or 1
    ---@type CellGeometry
    local geometry = {
      threads = threads,
      tile_items = threads * policy.lines * policy.run * width,
      width = width,
      is_one_batch = (problem.length_class or math.huge) <= batch_rows(policy, problem),
      min_blocks = problem.value_size <= 16 and math.min(1024 // threads, 4) or nil,
    }
    local grid, slabs = formula.ceil_div(layout.outer * cells, threads * policy.lines), threads // cells
    geometry.steps = layout.launch("wt_lines", { grid }, { slabs, threads - slabs * cells }, geometry, device)
    return geometry
  end,
}
