-- Operators as CUDA C text, which block/operator.cu wraps in functions. A user's operator takes the same path.

local types = require("gen.types")

---@class Operator
---@field core string the type that is combined
---@field size integer at least the bytes of what blocks exchange
---@field neutral string changes nothing that it is combined with
---@field combine string in `a` and `b`
---@field lift string the core for the result-typed `x` at index `i`
---@field lower string the result for the core `v`
---@field outputs? string[] a reduce's results for `v` and `ddof`, where they are not just `lower`
---@field identity? string the result for no items, where that is not the neutral's
---@field commutes boolean
---@field exact boolean whether every grouping gives the same bits
---@field optional? boolean values carry a flag, so that padding never reaches `combine`
---@field leading? boolean with `optional`: only the input's end makes padding, so block/leading.cu applies
---@field bare_size? integer with `leading`: the bytes of a value without its flag
---@field keys? boolean it needs block/keys.cu
---@field header? string another template that it needs
---@field flip? string of min and max and their arg forms: the constant in block/keys.cu that gives their order
---@field indexed? boolean the core has an index
---@field redux? string the warp instruction that does the same
---@field wide_redux? "add"|"ranked" how block/warp.cu does the same with three such instructions
---@field packed? "sum"|"bitwise"|"extreme"|"extremes" how block/fold.cu treats whole words of narrow items
---@field symbol? string of a bitwise operator
---@field float_sum? boolean
---@field reads_params? boolean the user's operator or its identity names `p`
---@field rank? string the type of an indexed operator's index, if not u64
---@field keeps_first? boolean an indexed operator also finds its first item's index
---@field opening? string comes before the templates' names that depend on the operator, to put them in a namespace
---@field closing? string comes after them

local operators = {}

---@param result Type
---@return string, integer
local function word_of(result)
  return result.size == 8 and "u64" or "u32", math.max(result.size, 4)
end

-- Integers are combined as unsigned words, which wrap.
---@param symbol string
---@param neutral string
---@param redux? string
---@param packed? string
---@return fun(result: Type): Operator
local function arithmetic(symbol, neutral, redux, packed)
  return function(result)
    local word, size = word_of(result)
    local float_sum = not result.integer and symbol == "+"
    return {
      core = result.integer and word or "f" .. 8 * size,
      size = size,
      neutral = float_sum and "-0.0f" or neutral, -- +0 would turn a sum of -0 into +0
      identity = float_sum and "0.0f" or nil,
      combine = "a " .. symbol .. " b",
      lift = "(core)x",
      lower = "v",
      commutes = true,
      exact = result.integer,
      redux = result.integer and size == 4 and redux or nil,
      wide_redux = result.integer and size == 8 and symbol == "+" and "add" or nil,
      packed = result.integer and packed or nil,
      symbol = symbol,
      float_sum = float_sum,
    }
  end
end

-- Min and max are both the greatest of keys.
---@param flip string
---@param indexed boolean
---@return fun(result: Type): Operator
local function extreme(flip, indexed)
  return function(result)
    local _, size = word_of(result)
    local key = ("to_key(x, %s)"):format(flip)
    return {
      core = indexed and "ranked_key" or "key",
      size = indexed and 16 or size,
      neutral = indexed and "{0, NO_RANK}" or "0",
      combine = indexed and "better(a, b)" or "max(a, b)",
      lift = indexed and ("{%s, (rank_type)i}"):format(key) or key,
      lower = ("from_key(%s, %s)"):format(indexed and "v.best" or "v", flip),
      commutes = true,
      exact = true,
      keys = true,
      flip = flip,
      indexed = indexed,
      redux = not indexed and size == 4 and "max" or nil,
      wide_redux = indexed and size == 4 and "ranked" or nil,
      packed = "extreme",
    }
  end
end

---@type table<string, fun(result: Type, problem: Problem): Operator>
local makers = {
  sum = arithmetic("+", "0", "add", "sum"),
  product = arithmetic("*", "1"),
  ["and"] = arithmetic("&", "~(core)0", "and", "bitwise"),
  ["or"] = arithmetic("|", "0", "or", "bitwise"),
  xor = arithmetic("^", "0", "xor", "bitwise"),
  min = extreme("FOR_MIN", false),
  max = extreme("FOR_MAX", false),
  argmin = extreme("FOR_MIN", true),
  argmax = extreme("FOR_MAX", true),
}

function makers.minmax(result)
  local _, size = word_of(result)
  return {
    core = "key_range",
    size = 2 * size,
    neutral = "{0, 0}",
    combine = "{max(a.least, b.least), max(a.greatest, b.greatest)}",
    lift = "{to_key(x, FOR_MIN), to_key(x, FOR_MAX)}",
    lower = "from_key(v.least, FOR_MIN)",
    outputs = { "from_key(v.least, FOR_MIN)", "from_key(v.greatest, FOR_MAX)" },
    commutes = true,
    exact = true,
    keys = true,
    packed = "extremes",
  }
end

function makers.mean(result)
  local _, size = word_of(result)
  return {
    core = "counted_sum",
    size = 2 * size,
    neutral = "{-0.0f, 0}",
    combine = "{a.sum + b.sum, a.count + b.count}",
    lift = "{(real)x, 1}",
    lower = "quotient_of(v.sum + 0, v.count)", -- as in NumPy, the mean of -0 is +0
    commutes = true,
    exact = false,
    header = "block/moments.cu",
  }
end

---@param outputs string[]
---@return fun(result: Type): Operator
local function of_moments(outputs)
  return function(result)
    local _, size = word_of(result)
    return {
      core = "moments",
      size = 4 * size,
      neutral = "{}",
      combine = "merge(a, b)",
      lift = "moments_of((real)x)",
      lower = "mean_of(v)",
      outputs = outputs,
      commutes = true,
      exact = false,
      header = "block/moments.cu",
    }
  end
end

makers.variance = of_moments({ "variance_of(v, ddof)" })
makers.mean_variance = of_moments({ "mean_of(v)", "variance_of(v, ddof)" })

-- Whether the operator, its identity or a macro has `p` as a name of its own, and not as a member.
---@param texts table<string, string>
---@return boolean
local function names_params(texts)
  local seen = { texts.op or "", texts.identity or "" }
  for macro in (texts.declarations or ""):gsub("\\\r?\n", ""):gmatch("#%s*define[^\n]*") do
    seen[#seen + 1] = macro
  end
  return table.concat(seen, " "):find("%f[%w_.]p%f[^%w_]") ~= nil
end

function makers.custom(result, problem)
  return {
    core = "result",
    size = result.size,
    neutral = "user::wt_identity()",
    combine = "user::wt_op(a, b)",
    lift = "x",
    lower = "v",
    commutes = problem.commutes == 1,
    exact = result.integer,
    optional = true,
    reads_params = problem.params and names_params(problem.texts),
  }
end

-- The operator of a problem that has `op`, and so `item` and `result`.
---@param problem Problem
---@return Operator
function operators.of(problem)
  local make = makers[problem.op] or error(("%s is no operator"):format(problem.op), 0)
  local item, result = problem.item, problem.result
  local operator = make(result, problem)
  operator.opening, operator.closing = "", ""

  -- Without a flag, a column of nulls would sum to the neutral -0. So would the start of a segment in an exclusive scan
  -- over its keys, where a run does not see the head flag at its start.
  local may_be_empty = problem.nullable or problem.over_keys and problem.exclusive
  operator.optional = operator.optional or operator.float_sum and may_be_empty ~= nil
  if operator.optional then
    operator.leading = not (problem.nullable or problem.rows)
    operator.bare_size = operator.leading and operator.size or nil
    operator.size = (operator.size + 7) // 8 * 8 + (operator.size % 16 == 0 and 16 or 8)
  end

  local same_order = not operator.keys or types.preserves(item, result)
  if problem.map or not same_order or item.size > 2 and not operator.indexed then
    operator.packed = nil
  end
  return operator
end

-- The problem's operator in its cheapest form, for families that are bound by their instructions for each item: the min
-- and max of floats then compare floats, and make no keys.
---@param problem Problem
---@param least_size integer of the floats that it serves
---@return Operator
function operators.leanest(problem, least_size)
  local result = problem.result
  if result.kind ~= "float" or result.size < least_size or problem.op ~= "min" and problem.op ~= "max" then
    return problem.operator
  end
  local _, size = word_of(result)
  local sign = problem.op == "min" and "-" or ""
  return {
    core = "f" .. 8 * size,
    size = size,
    neutral = "(core)bits_as<f32>(0xff800000)",
    combine = "greater(a, b)",
    lift = sign .. "(core)x",
    lower = sign .. "v",
    commutes = true,
    exact = true,
    header = "block/greater.cu",
    opening = "",
    closing = "",
  }
end

-- For a family with many results, whose blocks may exchange more than the operator's values: the names are in `inner`,
-- any value may be padding, and indices are as narrow as the problem's positions.
---@param problem Problem
---@return Operator
function operators.nested(problem)
  local operator = operators.leanest(problem, 2)
  operator.opening, operator.closing = "namespace inner {", "}"
  operator.redux, operator.wide_redux, operator.leading, operator.bare_size = nil, nil, nil, nil
  if operator.indexed then
    local word = (problem.wide or problem.result.size == 8) and 8 or 4
    operator.rank, operator.size = problem.wide and "u64" or "u32", 2 * word
    if problem.by == "keys" then
      operator.keeps_first, operator.size = true, 3 * word
      operator.neutral, operator.lift = "{0, NO_RANK, NO_RANK}", operator.lift:gsub("}$", ", (rank_type)i}")
    end
  end
  return operator
end

return operators
