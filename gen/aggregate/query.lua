-- What an aggregate's problem asks for: its columns, its expressions, and the sizes of its accumulators.
--
-- runtime/calls/aggregate.c writes the call as one text of pieces, which are strings that names.pieces takes apart. For
-- each column the pieces are its type, "?" if it has nulls, and its name. `where` and `group` follow, and then each
-- aggregation's operator, type, value, `combine` and identity. An empty piece is an absent one.

local names = require("gen.names")
local types = require("gen.types")

local query = {}

---@class Column
---@field type Type
---@field nullable boolean
---@field word integer its address's place among the arguments' words; its bitmap and first bit follow

-- The fields that end in `_at` are the sum of the earlier aggregates' fields that end in `_bytes`.
---@class Aggregate
---@field kind "float_sum"|"integer_sum"|"extreme"|"custom" its struct in aggregate/operators.cu
---@field op string
---@field result Type
---@field operand Type what a row contributes
---@field value? Expression
---@field combine? string
---@field identity? string
---@field stored Type what a split keeps of a row
---@field total_bytes integer of a running total
---@field cell_bytes integer of each copy of a group's accumulator in a block's table
---@field extra_bytes integer of the spare word that those copies share
---@field partial_bytes integer of what a block passes to another
---@field stored_bytes integer

-- `total_bytes` and the like are summed over the aggregates.
---@class Query
---@field columns Column[]
---@field reads integer a bit for each column that any expression names
---@field row_bytes integer of those columns
---@field widest integer of those columns
---@field where? Expression
---@field group? Expression
---@field aggregates Aggregate[]
---@field outputs_word integer
---@field has_custom boolean
---@field [string] any

local SIZES = { "total", "cell", "extra", "partial", "stored" }

---@param column integer
---@param is_null boolean
---@return string
local function spell(column, is_null)
  return (is_null and "wt_row.is_null_%d" or "wt_row.column_%d"):format(column)
end

---@param op string
---@param result Type
---@param is_huge boolean
---@return string, Type
local function kind_and_operand(op, result, is_huge)
  local word = types.named(result.size == 8 and (op ~= "count" or is_huge) and "u64" or "u32")
  local real = types.named(result.size == 8 and "f64" or "f32")
  if op == "min" or op == "max" then
    return "extreme", word
  elseif op == "custom" then
    return "custom", result.integer and result or real
  elseif result.integer then
    return "integer_sum", word
  end
  return "float_sum", real
end

---@param aggregate Aggregate
---@param is_huge boolean
local function size_up(aggregate, is_huge)
  aggregate.kind, aggregate.operand = kind_and_operand(aggregate.op, aggregate.result, is_huge)
  aggregate.stored = aggregate.op == "count" and types.named("u16") or aggregate.operand
  local is_float_sum, bytes = aggregate.kind == "float_sum", math.max(aggregate.operand.size, 4)
  aggregate.total_bytes = is_float_sum and 8 or bytes
  aggregate.cell_bytes = is_float_sum and bytes + 4 or bytes
  aggregate.extra_bytes = is_float_sum and 4 or 0
  aggregate.partial_bytes = bytes
  aggregate.stored_bytes = aggregate.stored.size
end

-- Adds what follows from the columns, the expressions and each aggregate's `op` and `result`.
---@param asked Query
---@param is_huge boolean
---@return Query
local function complete(asked, is_huge)
  asked.reads, asked.row_bytes, asked.widest, asked.has_custom = 0, 0, 1, false
  for _, aggregate in ipairs(asked.aggregates) do
    asked.reads = asked.reads | (aggregate.value and aggregate.value.reads or 0)
  end
  asked.reads = asked.reads | (asked.where and asked.where.reads or 0) | (asked.group and asked.group.reads or 0)
  for number, column in ipairs(asked.columns) do
    local size = asked.reads >> number - 1 & 1 == 1 and column.type.size or 0
    asked.row_bytes, asked.widest = asked.row_bytes + size, math.max(asked.widest, size)
  end
  for _, aggregate in ipairs(asked.aggregates) do
    size_up(aggregate, is_huge)
    asked.has_custom = asked.has_custom or aggregate.kind == "custom"
    for _, size in ipairs(SIZES) do
      aggregate[size .. "_at"] = asked[size .. "_bytes"] or 0
      asked[size .. "_bytes"] = aggregate[size .. "_at"] + aggregate[size .. "_bytes"]
    end
  end
  return asked
end

---@param problem Problem
---@return Query
function query.of_table(problem)
  local pieces, taken = names.pieces(problem.texts.map), 0
  local asked, known = { columns = {}, aggregates = {}, outputs_word = 0 }, {}

  ---@return string
  local function take()
    taken = taken + 1
    return pieces[taken]
  end

  ---@return Expression?
  local function take_expression()
    local text = take()
    return text ~= "" and names.resolve(text, known, spell) or nil
  end

  for number = 1, problem.columns or 0 do
    local name, mark = take(), take()
    asked.columns[number] = { type = types.named(name), nullable = mark == "?", word = asked.outputs_word }
    asked.outputs_word = asked.outputs_word + (mark == "?" and 3 or 1)
    known[number] = take()
  end
  asked.where = take_expression()
  asked.group = take_expression()
  while taken < #pieces do
    local op, result, value = take(), types.named(take()), take_expression()
    asked.aggregates[#asked.aggregates + 1] =
      { op = op, result = result, value = value, combine = take(), identity = take() }
  end
  return complete(asked, problem.huge ~= nil)
end

-- The query of a weighted histogram.
---@param problem Problem
---@return Query
function query.of_weights(problem)
  local known = { "sample", "weight" }
  ---@type table<string, any>
  local asked = {
    columns = {
      { type = problem.item, nullable = problem.nullable ~= nil, word = 0 },
      { type = types.named(problem.weight), nullable = false, word = 1 },
    },
    group = { code = "0", reads = 1, tests = 0 },
    aggregates = { { op = "sum", result = problem.result, value = names.resolve("weight", known, spell) } },
  }
  return complete(asked, problem.huge ~= nil)
end

return query
