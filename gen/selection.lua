-- What the families that use templates/select/ share: the shape of a part, and the layout of its room.
--
-- `fetch` says how items arrive. "staged": all of them, and a lane holds `vectors` 16-byte vectors of them. "gathered":
-- the kept ones alone, and a lane has `vectors` words of marks. "announced": likewise, with a prefetch as soon as the
-- marks are known.

local tiles = require("gen.tiles")

local selection = {}

---@param bytes integer
---@return integer
local function whole_vectors(bytes)
  return (bytes + 15) // 16 * 16
end

---@param problem Problem
---@return boolean
local function marks_are_given(problem)
  return problem.test == "flags" or problem.test == "mask"
end

---@param policy Policy
---@param problem Problem
---@return integer
local function part_items(policy, problem)
  return 32 * policy.vectors * (policy.fetch == "staged" and math.max(1, 16 // problem.item.size) or 32)
end

-- The array of which only the kept elements are loaded, if there is one, and the pieces that it is moved in.
---@param policy Policy
---@param problem Problem
---@return { from: string, to: string, size: integer, piece: integer }?
local function gathered(policy, problem)
  local size = problem.item.size
  if problem.values then
    return { from = "values", to = "out_values", size = problem.values, piece = problem.values }
  elseif policy.fetch ~= "staged" and not problem.no_items then
    local piece = math.min(problem.align or size, problem.out_align or size)
    return { from = "input.items", to = "out", size = size, piece = piece }
  end
end

-- The offset of each region of a part's room, and its size as `bytes`.
---@param policy Policy
---@param problem Problem
---@return table<string, integer>
local function room_of(policy, problem)
  local items, fetched = part_items(policy, problem), gathered(policy, problem)
  -- Listing the kept items pays while they are no more than this.
  local room = { bytes = 0, list_items = math.min(items // 6, 1024) }
  ---@param name string
  ---@param bytes integer
  local function add(name, bytes)
    room[name] = room.bytes
    room.bytes = room.bytes + whole_vectors(bytes)
  end

  -- What is staged may start up to a vector late.
  room.bit_bytes = whole_vectors(items // 8 + 1)
  if policy.fetch == "staged" then
    room.item_bytes = items * problem.item.size + (problem.test == "unique" and whole_vectors(problem.item.size) or 0)
    add("items", room.item_bytes + 16)
  end
  if marks_are_given(problem) then
    add("given", (problem.test == "flags" and items or room.bit_bytes) + 16)
  end
  if problem.nullable then
    add("validity", room.bit_bytes + 16)
  end

  local staged_bytes = room.bytes
  if policy.fetch ~= "staged" then
    room.bytes = 0
  end
  if policy.fetch ~= "staged" or fetched or problem.indices or problem.lengths or problem.out_mask then
    add("bitmap", items // 8)
    add("table", math.max(2 * room.list_items, items // 8 + 32))
  end
  if fetched and problem.in_place then
    add("held", items * fetched.size + 16)
  end
  room.bytes = math.max(room.bytes, staged_bytes)
  return room
end

-- Gives a problem what the tile layer and the templates ask of it.
---@param problem Problem
---@param kernel string
function selection.complete(problem, kernel)
  local size = (problem.wide and 8 or 4) * (problem.lengths and 2 or 1)
  problem.kernel = kernel
  problem.operator = { size = size, exact = true, redux = size == 4 and "add" or nil } --[[@as Operator]]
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
  return marks_are_given(problem) and not problem.rejects
end

---@type TileJob
local job = {
  template = "select/select.cu",
  -- With an odd number of vectors to a lane, shared memory is read without bank conflicts.
  space = function(problem)
    local space = { fetch = { "staged" }, vectors = { 1, 3, 5, 7, 9 }, scan = { "shuffles" }, store = { "vectors" } }
    if selection.can_gather(problem) then
      space.fetch = problem.no_items and { "gathered" } or { "staged", "gathered", "announced" }
    end
    if problem.test == "mask" and problem.no_items then
      space.vectors = { 1, 3, 7, 15 }
    end
    return space
  end,
  part = function(policy, problem)
    local items = part_items(policy, problem)
    local given = problem.test == "flags" and items or problem.test == "mask" and items // 8 or 0
    local input_bytes = given + (policy.fetch == "staged" and items * problem.item.size or 0)
    return { items = items, bytes = room_of(policy, problem).bytes, input_bytes = input_bytes }
  end,
  fits = function(policy, problem)
    if policy.fetch == "staged" then
      return policy.vectors * problem.item.size <= 144
    end
    return (problem.test == "mask" or policy.vectors <= 7) and not (policy.fetch == "announced" and problem.in_place)
  end,
}

selection.variants = tiles.variants(job)

---@param problem Problem
---@param device Device
---@return Policy
function selection.default(problem, device)
  local items_per_sm = (1 << problem.size_class) // device.sm_count
  local own = { fetch = "staged", vectors = 1, scan = "shuffles", store = "vectors" }
  if selection.can_gather(problem) and (problem.no_items or items_per_sm > 8192 and not problem.in_place) then
    own.fetch = "gathered"
  end
  -- The longest run that leaves every SM 16 parts, in a room that is small enough for any driver.
  for _, vectors in ipairs({ 3, 5, 7 }) do
    local longer = { variant = "", fetch = own.fetch, vectors = vectors }
    local part = job.part(longer, problem)
    local allowed = job.fits(longer, problem, device) and (vectors ~= 5 or own.fetch == "staged")
    if allowed and 8 * part.items <= items_per_sm and part.bytes <= device.shared_bytes // 16 then
      own.vectors = vectors
    end
  end
  return tiles.default(selection --[[@as Family]], own, problem, device)
end

return selection
