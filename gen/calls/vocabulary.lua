-- What a built-in family's description in this folder holds. It says once what the family's arguments, its problem's
-- fields and its cases are, and scripts/describe.lua writes the C that follows from them when the library is built.
--
-- A call's *shape* is its types, sizes, options and fields. A typed call works out the shape from its struct, and a
-- workload from a case's spec. Types, lengths and conditions below are C expressions in the shape's names.

---@class Description
---@field types? string[] the element types that a call chooses
---@field sizes? string[] whole numbers
---@field options? string[] numbers that a spec gives, and that are no part of the problem
---@field fields? Field[] the problem's own, beside those that wt_take_input and wt_take_operator add
---@field arguments Member[] in the order of the kernel's struct, after its scratch
---@field cases Case[]
---@field prefix? string of the names of a job's slots
---@field includes? string a template that declares the types of `member`s

---@class Field
---@field name string
---@field kind "number"|"choice"|"type"
---@field words? string[]
---@field is? string what it follows from, so that neither a call nor a spec sets it
---@field absent? string the word that is left out of the problem, as a number is when it is 0

---@class ArrayOptions
---@field when? string without it a job has no such array, and a call does not need one
---@field optional? boolean a call may leave it NULL, whatever `when` says
---@field partly? string|true a call writes as many items as the data decides, so only the first is certain
---@field shares? table<"items"|"values"|"count"|"scalar", string|true> it may start where another of that kind does
---@field first_bit? string it is `length` bits from this word on, which the kernel gets below 8
---@field as? string the kernel's name for it, which arrays that never go together may share
---@field slot? string likewise for a job's slot
---@field called? string what messages call it
---@field listed? boolean it is in a list on the host, whose entries the typed call checks and passes itself

---@class Member: ArrayOptions
---@field role "input"|"output"|"items"|"scalar"|"word"|"member"
---@field name string
---@field type? string a built-in type's name or one of the shape's; for a word or a member, a C type
---@field length? string

---@class Case
---@field name string
---@field spec string
---@field role "scored"|"scored_only"|"unscored"|"tuning_only"|"untuned" see case_role in tune/workloads/job.h

local vocabulary = {}

---@param role string
---@return fun(name: string, type: string, length: string, options: ArrayOptions?): Member
local function array(role)
  return function(name, type, length, options)
    ---@type Member
    local member = { role = role, name = name, type = type, length = length }
    setmetatable(member, { __index = options })
    return member
  end
end

vocabulary.input, vocabulary.output = array("input"), array("output")

-- The call's `in` with its count, validity, rows and params, which wt_take_input checks.
---@return Member
function vocabulary.items()
  return { role = "items", name = "input" }
end

-- A wt_scalar. It must come last.
---@param name string
---@param type string
---@return Member
function vocabulary.scalar(name, type)
  return { role = "scalar", name = name, type = type }
end

-- A number of the shape that the kernel is passed.
---@param name string
---@param type string
---@return Member
function vocabulary.word(name, type)
  return { role = "word", name = name, type = type }
end

-- A part of the kernel's struct that the typed call fills in.
---@param name string
---@param type string
---@return Member
function vocabulary.member(name, type)
  return { role = "member", name = name, type = type }
end

---@param name string
---@param is? string
---@return Field
function vocabulary.number(name, is)
  return { kind = "number", name = name, is = is }
end

-- In C its values are NAME_WORD. A spec that leaves it out has the first.
---@param name string
---@param words string[]
---@param absent? string
---@return Field
function vocabulary.choice(name, words, absent)
  return { kind = "choice", name = name, words = words, absent = absent }
end

-- One of the shape's types, which is left out of the problem if it is not set.
---@param name string
---@return Field
function vocabulary.type_choice(name)
  return { kind = "type", name = name }
end

---@param name string
---@param spec string
---@param role? "scored_only"|"unscored"|"tuning_only"|"untuned"
---@return Case
function vocabulary.case(name, spec, role)
  return { name = name, spec = spec, role = role or "scored" }
end

return vocabulary
