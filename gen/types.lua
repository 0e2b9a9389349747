-- The types of items and results.

---@class Type
---@field name string as in problems; for a built-in type, also its name in templates
---@field size integer
---@field kind "signed"|"unsigned"|"float"|"struct"
---@field integer boolean
---@field fraction_bits? integer of a float

local types = {}

---@type table<string, Type>
local built_in = {}
for _, size in ipairs({ 1, 2, 4, 8 }) do
  for prefix, kind in pairs({ i = "signed", u = "unsigned" }) do
    local name = prefix .. 8 * size
    built_in[name] = { name = name, size = size, kind = kind, integer = true }
  end
end
for name, shape in pairs({ f16 = { 2, 10 }, bf16 = { 2, 7 }, f32 = { 4, 23 }, f64 = { 8, 52 } }) do
  built_in[name] = { name = name, size = shape[1], kind = "float", integer = false, fraction_bits = shape[2] }
end

-- A built-in type by name, or a user's struct of `size` bytes.
---@param name string
---@param size? integer
---@return Type
function types.named(name, size)
  if name == "struct" then
    return { name = name, size = assert(size, "a struct needs its size"), kind = "struct", integer = false }
  end
  return built_in[name] or error(("%s is no type"):format(name), 0)
end

-- Whether every value of `from` is the same number in `to`.
---@param from Type
---@param to Type
---@return boolean
function types.preserves(from, to)
  if from.size >= to.size then
    return from == to
  end
  return from.kind == to.kind or from.kind == "unsigned" and to.kind == "signed"
end

return types
