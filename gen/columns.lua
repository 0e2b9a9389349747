-- The columns of a problem that moves rows, in the order of their slots in the kernel's arguments.
--
-- A plain column's item is one aligned load, and the fields `width16` to `width1` count those of each size. `structs`
-- counts the others, which move in pieces of `piece` bytes, and a row of which has at most `struct_bytes`. `unmoved`
-- counts the columns that only a test reads, which come last.

---@class Columns
---@field widths integer[] of the plain columns
---@field moved integer
---@field slots integer
---@field row_bytes integer at most, of the moved ones

---@param problem Problem
---@return Columns
return function(problem)
  local widths, row_bytes = {}, problem.struct_bytes or 0
  for _, width in ipairs({ 16, 8, 4, 2, 1 }) do
    for _ = 1, problem["width" .. width] or 0 do
      widths[#widths + 1] = width
      row_bytes = row_bytes + width
    end
  end
  local moved = #widths + (problem.structs or 0)
  return { widths = widths, moved = moved, slots = moved + (problem.unmoved or 0), row_bytes = row_bytes }
end
