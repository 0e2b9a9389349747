-- Bit fields: how many bits are set, or which. The count is a reduce over bytes; the indices are a select by a mask.

local operators = require("gen.operators")
local reduce = require("gen.families.reduce")
local selection = require("gen.selection")
local types = require("gen.types")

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
    return (problem.gives == "indices" and selection or reduce).default(problem, device)
  end,

  likeness = function(problem)
    return problem.gives
  end,
}
