-- Table: a select or a partition that moves several columns, or has three parts, in one launch.
--
-- A problem has the fields of select and of gen/columns.lua, and `second` for three parts. `fetch` says how the columns
-- that no test reads arrive. "staged": whole, in shared memory. "gathered": the kept rows alone, once their places are
-- known. "direct": whole, in registers. `vectors` is the rows in a lane's run. The thresholds are Hopper's.

local blocks = require("gen.blocks")
local columns = require("gen.columns")
local direct = require("gen.direct")
local family = require("gen.family")
local names = require("gen.names")
local selection = require("gen.selection")
local steps = require("gen.steps")
local tile_default = require("gen.tile_default")
local tiles = require("gen.tiles")
local types = require("gen.types")

---@class ReadColumn
---@field slot integer from 1
---@field type string
---@field member string of the row that the tests are given

---@class Tests
---@field expressions { name: string, code: string }[]
---@field read ReadColumn[] the named columns that they read
---@field in_slot? integer of `in`, if a test reads it
---@field sizes table<integer, integer> of the items of each slot that a test reads

-- `in` is the first column of its kind.
---@param problem Problem
---@return integer
local function slot_of_in(problem)
  local list = problem.columns
  if problem.no_items then
    return list.moved + 1
  end
  for slot, width in ipairs(list.widths) do
    if width == problem.item.size and not problem.align and not problem.out_align then
      return slot
    end
  end
  return #list.widths + 1
end

-- In this family, `texts.map` has each named column's name, type and slot, and `texts.equal` has `where_second`.
---@param problem Problem
---@return Tests
local function tests_of(problem)
  local pieces, named, list = names.pieces(problem.texts.map or ""), {}, {}
  for k = 1, #pieces // 3 do
    list[k] = pieces[3 * k - 2]
    named[k] = { type = pieces[3 * k - 1], slot = math.tointeger(pieces[3 * k]) + 1, member = "wt_" .. k }
  end
  ---@param k integer
  ---@param is_null boolean
  local function spell(k, is_null)
    return is_null and "false" or "wt_columns." .. named[k].member
  end

  ---@type Tests
  local tests = { expressions = {}, read = {}, sizes = {} }
  local reads_in = problem.test == "compare"
  for _, given in ipairs({ { "where", problem.texts.where }, { "where_second", problem.texts.equal } }) do
    if given[2] then
      local resolved = names.resolve(given[2], list, spell)
      local code = resolved.code
      table.insert(tests.expressions, { name = given[1], code = code })
      reads_in = reads_in or (code .. " " .. (problem.texts.declarations or "")):find("%f[%w_.]x%f[^%w_]") ~= nil
      for k, column in ipairs(named) do
        if resolved.reads >> k - 1 & 1 == 1 and not tests.sizes[column.slot] then
          table.insert(tests.read, column)
          tests.sizes[column.slot] = types.named(column.type).size
        end
      end
    end
  end
  if reads_in and not problem.no_in then
    tests.in_slot = slot_of_in(problem)
    tests.sizes[tests.in_slot] = problem.item.size
  end
  return tests
end

-- The offset of each region of a part's room, and its size as `bytes`.
---@param policy Policy
---@param problem Problem
---@return table<string, any>
local function room_of(policy, problem)
  local list, items = problem.columns, 32 * policy.vectors
  local room, add = selection.new_room(items)
  room.items, room.columns, room.staged, room.tested = items, {}, {}, {}
  if policy.fetch == "direct" then
    return room
  end
  for slot = 1, list.slots do
    local is_struct = slot > #list.widths and slot <= list.moved
    local size = policy.fetch == "staged" and list.widths[slot] or problem.tests.sizes[slot]
    if is_struct and policy.fetch == "staged" then
      room.structs = room.structs or add(items * problem.struct_bytes + 16 * problem.structs)
      room.columns[slot] = room.structs -- a test reads none but the first
    elseif size then
      room.columns[slot] = add(items * size + 16)
      table.insert(room.staged, { slot = slot, size = size, offset = room.columns[slot] })
    end
    if problem.tests.sizes[slot] then
      table.insert(room.tested, { slot = slot, offset = room.columns[slot] })
    end
  end
  selection.add_given(room, add, items, problem)
  room.list = add(2 * items * problem.outputs)
  room.bitmap = problem.out_mask and add(items // 8 + 16)
  return room
end

---@param problem Problem
---@return string[]
local function fetches(problem)
  if problem.in_place then
    return { "staged" }
  end
  return { "gathered", problem.columns.row_bytes <= blocks.most_register_bytes and "staged" or nil }
end

local LENGTHS = { 1, 3, 5, 7, 9, 15, 31 }

-- What a row takes of a lane's registers.
---@param problem Problem
---@return integer
local function register_bytes(problem)
  local bytes = 0
  for slot = 1, problem.columns.slots do
    bytes = bytes + math.max(problem.columns.widths[slot] or problem.tests.sizes[slot] or 0, 4)
  end
  return bytes
end

---@type TileJob
local job = {
  template = "table/table.cu",
  space = function(problem)
    local batch = { 2, 4, (problem.structs or problem.is_bulky) and 8 or nil }
    local space =
      { fetch = fetches(problem), vectors = LENGTHS, batch = batch, scan = { "shuffles" }, store = { "vectors" } }
    return (problem.in_place or problem.structs or problem.is_bulky) and space or direct.widen(space)
  end,
  fits = function(policy, problem)
    return direct.fits(policy, register_bytes(problem)) and (policy.fetch ~= "direct" or policy.batch == 2)
  end,
  part = function(policy, problem)
    local room = room_of(policy, problem)
    local input_bytes = room.items * math.max(policy.fetch == "gathered" and 4 or problem.columns.row_bytes, 1)
    return { items = room.items, bytes = room.bytes, input_bytes = input_bytes }
  end,
}

local variants = direct.confine(tiles.variants(job))

for _, variant in pairs(variants) do
  local geometry_of = variant.geometry
  function variant.geometry(policy, problem, device)
    local geometry = geometry_of(policy, problem, device)
    geometry.arguments = { steps.struct, { name = "table", argument = 2 } }
    return geometry
  end
end

-- The default is the first of these that holds the input and is in the space. `rows` counts rows of up to 32 bytes.
local SHAPES = {
  { rows = 1 << 10, variant = "cluster", blocks = 1, warps = 8, longest = 5, fetch = "staged" },
  { rows = 1 << 15, variant = "tree", radix = 128, warps = 4, longest = 3, fetch = "staged" },
  { rows = 1 << 18, variant = "tree", radix = 128, warps = 8, longest = 5, fetch = "staged" },
  { rows = 1 << 20, variant = "tree", radix = 128, warps = 8, longest = 15, batch = 4, fetch = "gathered" },
  { variant = "lookback", warps = 8, longest = 15, batch = 4, fetch = "gathered" },
  { variant = "lookback", warps = 4, longest = 9, batch = 4, fetch = "staged" },
  -- For inputs on which those tiles would need too much scratch.
  { variant = "lookback", warps = 8, longest = 31, batch = 4, fetch = "gathered" },
  { variant = "tree", radix = 128, warps = 16, longest = 15, batch = 4, fetch = "gathered" },
}

-- A shape's policy, with the longest runs that leave room on an SM for four blocks or 32 warps, and that give each SM
-- several tiles of a large input.
---@param shape table<string, any>
---@param problem Problem
---@param device Device
---@return Policy
local function policy_of(shape, problem, device)
  local load = device.arch >= 90 and not shape.rows and "bulk" or "vectors"
  local usual = { load = load, store = "vectors", scan = "shuffles", prefetch_mib = 0, batch = shape.batch or 2 }
  local policy = setmetatable(usual, { __index = shape }) --[[@as Policy]]
  local most_rows = shape.rows and math.huge or (1 << problem.size_class) // (4 * device.sm_count * shape.warps)
  for place = #LENGTHS, 1, -1 do
    policy.vectors = LENGTHS[place]
    local room = room_of(policy, problem)
    local fits = math.min(4 * shape.warps, 32) * room.bytes <= device.shared_bytes and room.items <= most_rows
    if policy.vectors <= shape.longest and fits then
      break
    end
  end
  return policy
end

---@param problem Problem
---@param device Device
---@return Policy
local function default(problem, device)
  local small = 1 << problem.size_class <= 2048 * device.sm_count and direct.default(variants, 2, problem, device)
  if small then
    return small
  end
  local rows = (1 << problem.size_class) * math.max(problem.columns.row_bytes // 32, 1)
  for _, shape in ipairs(problem.is_bulky and {} or SHAPES) do
    local policy = policy_of(shape, problem, device)
    if rows <= (shape.rows or math.huge) and family.admits(variants[shape.variant], policy, problem, device) then
      return policy
    end
  end
  local own = { fetch = fetches(problem)[1], batch = problem.is_bulky and 8 or 2 }
  local policy = tile_default(variants, { lengths = LENGTHS, own = own }, problem, device)
  if problem.is_bulky and 1 << problem.size_class <= 256 * device.sm_count then
    policy.warps = 1
  end
  return policy
end

---@type Family
return {
  variants = variants,

  complete = function(problem)
    problem.outputs = problem.second and 3 or problem.rejects and 2 or 1
    problem.columns = columns(problem)
    problem.tests = tests_of(problem)
    problem.operator = selection.progress(problem, problem.second)
    function problem.room(policy)
      return room_of(policy, problem)
    end
    local least = room_of({ variant = "", fetch = fetches(problem)[1], vectors = 1 }, problem)
    problem.is_bulky = math.max(least.bytes // 32, problem.struct_bytes or 0) > blocks.most_register_bytes
  end,

  default = default,

  likeness = function(problem)
    return ("%d %d %d"):format(problem.columns.moved, problem.columns.row_bytes, problem.outputs)
  end,
}
