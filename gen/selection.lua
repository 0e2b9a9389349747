-- What the families that use templates/select/ share: the shape of a part, and the layout of its room, which is the
-- part's shared memory.
--
-- `fetch` says how items arrive. "staged": all of them in shared memory, and a lane holds `vectors` 16-byte vectors of
-- them. "gathered": the kept ones alone, and a lane has `vectors` words of flags. "direct": in registers, `vectors`
-- items to a lane.

local direct = require("gen.direct")
local family = require("gen.family")
local tile_default = require("gen.tile_default")
local tiles = require("gen.tiles")

local selection = {}

---@param bytes integer
---@return integer
local function whole_vectors(bytes)
  return (bytes + 15) // 16 * 16
end

---@param problem Problem
---@return boolean
local function flags_are_given(problem)
  return problem.test == "flags" or problem.test == "mask"
end

---@param policy Policy
---@param problem Problem
---@return integer
local function part_items(policy, problem)
  if policy.fetch == "direct" then
    return 32 * policy.vectors
  end
  return 32 * policy.vectors * (policy.fetch == "staged" and math.max(1, 16 // problem.item.size) or 32)
end

-- The widest piece in which an item can be both loaded and stored.
---@param problem Problem
---@return integer
local function piece_bytes(problem)
  return math.min(problem.align or problem.item.size, problem.out_align or problem.item.size)
end

-- The array of which only the kept elements are loaded, if there is one, and the pieces that it is moved in.
---@param policy Policy
---@param problem Problem
---@return { from: string, to: string, size: integer, piece: integer }?
local function gathered(policy, problem)
  if problem.values then
    return { from = "values", to = "out_values", size = problem.values, piece = problem.values }
  elseif policy.fetch == "gathered" and not problem.no_items then
    return { from = "input.items", to = "out", size = problem.item.size, piece = piece_bytes(problem) }
  end
end

-- An empty room for a part of `items`, and a function that adds a region to it and gives the region's offset.
---@param items integer
---@return table<string, any>, fun(bytes: integer): integer
function selection.new_room(items)
  local room = { bytes = 0, bit_bytes = whole_vectors(items // 8 + 1) }
  return room,
    function(bytes)
      local offset = room.bytes
      room.bytes = offset + whole_vectors(bytes)
      return offset
    end
end

-- Adds the regions of select/given.cu. What is staged may start up to a vector late.
---@param room table<string, any>
---@param add fun(bytes: integer): integer
---@param items integer
---@param problem Problem
---@param as_bits? boolean flags are turned into bits as they arrive
function selection.add_given(room, add, items, problem, as_bits)
  if problem.test == "flags" and not as_bits then
    -- A lane reads its flags as whole words, so the last lane may read up to three bytes past the part's.
    room.given = add(items + -(items // 32) % 4 + 16)
  elseif flags_are_given(problem) then
    room.given = add(room.bit_bytes + 16)
  end
  room.validity = problem.nullable and add(room.bit_bytes + 16)
end

-- The offset of each region of a part's room, and its size as `bytes`.
---@param policy Policy
---@param problem Problem
---@return table<string, integer>
local function room_of(policy, problem)
  local items, fetched = part_items(policy, problem), gathered(policy, problem)
  local room, add = selection.new_room(items)
  if policy.fetch == "direct" then
    return room
  end
  -- Listing the kept items pays while they are no more than this.
  room.list_items = math.min(items // 6, 1024)
  if policy.fetch == "staged" then
    -- Unique also stages the item before the part. Bulk copies are fastest when the part's own items start on a cache
    -- line.
    local before = problem.test == "unique" and whole_vectors(problem.item.size) or 0
    room.lead, room.item_bytes = -before % 128, items * problem.item.size + before
    add(room.lead + room.item_bytes + 16)
  end
  selection.add_given(room, add, items, problem, policy.fetch == "gathered")

  local staged_bytes = room.bytes
  if policy.fetch ~= "staged" then
    room.bytes = 0
  end
  if policy.fetch ~= "staged" or fetched or problem.indices or problem.lengths or problem.out_mask then
    room.bitmap = add(items // 8)
    room.table = add(math.max(2 * room.list_items, items // 8 + 32))
  end
  if fetched and problem.in_place then
    room.held = add(items * fetched.size + 16)
  end
  room.bytes = math.max(room.bytes, staged_bytes)
  return room
end

-- What the tile layer asks of the values that parts exchange. select/progress.cu has the rest.
---@param problem Problem
---@param is_pair any whether a value has a second number beside its count
---@return Operator
function selection.progress(problem, is_pair)
  ---@type table<string, any>
  local operator = { size = (problem.wide and 8 or 4) * (is_pair and 2 or 1), exact = true }
  if not is_pair then
    operator[problem.wide and "wide_redux" or "redux"] = "add"
  end
  return operator --[[@as Operator]]
end

-- Gives a problem what the tile layer and the templates ask of it.
---@param problem Problem
---@param kernel string
function selection.complete(problem, kernel)
  problem.kernel = kernel
  problem.operator = selection.progress(problem, problem.lengths)
  function problem.room(policy)
    return room_of(policy, problem)
  end
  function problem.gathered(policy)
    return gathered(policy, problem)
  end
end

-- Whether the kept items can be fetched alone.
---@param problem Problem
---@return boolean
function selection.can_gather(problem)
  local pieces = problem.no_items and 0 or problem.item.size // piece_bytes(problem)
  return flags_are_given(problem) and not problem.rejects and pieces <= 16
end

---@param problem Problem
---@return boolean
local function can_be_direct(problem)
  local is_plain = problem.item.size <= 8 and piece_bytes(problem) == problem.item.size and not problem.bytes
  local reads_bits_alone = problem.no_items and flags_are_given(problem)
  return is_plain and not (reads_bits_alone or problem.in_place or problem.lengths or problem.values)
end

-- With an odd number of vectors to a lane, shared memory is read without bank conflicts.
---@param problem Problem
---@return integer[]
local function lengths(problem)
  return problem.test == "mask" and problem.no_items and { 1, 3, 7, 15 } or { 1, 3, 5, 7, 9 }
end

---@type TileJob
local job = {
  template = "select/select.cu",
  space = function(problem)
    local space = { fetch = { "staged" }, vectors = lengths(problem), scan = { "shuffles" }, store = { "vectors" } }
    if selection.can_gather(problem) then
      space.fetch = problem.no_items and { "gathered" } or { "staged", "gathered" }
    end
    return can_be_direct(problem) and direct.widen(space) or space
  end,
  part = function(policy, problem)
    local items = part_items(policy, problem)
    local given = problem.test == "flags" and items or problem.test == "mask" and items // 8 or 0
    local input_bytes = given + (policy.fetch ~= "gathered" and items * problem.item.size or 0)
    return { items = items, bytes = room_of(policy, problem).bytes, input_bytes = input_bytes }
  end,
  fits = function(policy, problem)
    if not direct.fits(policy, problem.item.size) then
      return false
    elseif policy.fetch == "staged" then
      return policy.vectors == 1 or policy.vectors * math.max(problem.item.size, 16) <= 208
    end
    return policy.fetch == "direct" or problem.test == "mask" or policy.vectors <= 7
  end,
}

selection.variants = direct.confine(tiles.variants(job))

-- The policy with some parameters changed, if that may be chosen, and else as it is.
---@param policy Policy
---@param changes table<string, Word>
---@param problem Problem
---@param device Device
---@return Policy
local function amend(policy, changes, problem, device)
  local changed = setmetatable(changes, { __index = policy }) --[[@as Policy]]
  return family.admits(selection.variants[changed.variant], changed, problem, device) and changed or policy
end

-- The thresholds are Hopper's.
---@param problem Problem
---@param device Device
---@return Policy
function selection.default(problem, device)
  local per_sm = (1 << problem.size_class) // device.sm_count
  if not selection.can_gather(problem) or not problem.no_items and (per_sm <= 4096 or problem.in_place) then
    local habits = { lengths = lengths(problem), own = { fetch = "staged" } }
    local policy = direct.default(selection.variants, 1, problem, device)
      or tile_default(selection.variants, habits, problem, device)
    return policy.variant == "lookback" and amend(policy, { warps = 4 }, problem, device) or policy
  end

  ---@type TileHabits
  local habits = { lengths = lengths(problem), own = { fetch = "gathered" }, heavy = true }
  if problem.test == "mask" then
    return tile_default(selection.variants, habits, problem, device)
  end
  -- Flags are not staged. Over many waves their tiles would wait longer for a tree than they work.
  habits.lengths = { per_sm > 1 << 17 and 5 or per_sm > 3 << 14 and 3 or 1 }
  habits.own.load, habits.own.prefetch_mib = "vectors", 0
  local policy = tile_default(selection.variants, habits, problem, device)
  return per_sm > 1 << 18 and amend(policy, { variant = "lookback" }, problem, device) or policy
end

return selection
