-- The shared memory of each kernel in templates/sort/. The kernels assert that their structs fit.

local rooms = {}

local SLACK = 768 -- for a kernel's sums and single words

---@param threads integer
---@param bins integer
---@return integer
local function ranker(threads, bins)
  return threads // 64 * bins * 4 + threads // 8
end

---@param threads integer
---@param run integer
---@param problem Problem
---@return integer
function rooms.short(threads, run, problem)
  return threads * run // 32 * 33 * problem.entry_bytes
end

-- Each kernel's bytes, by its name.
---@param policy Policy
---@param problem Problem
---@param shape SortGeometry
---@return table<string, integer>
function rooms.of(policy, problem, shape)
  local threads, size, bins = policy.threads, problem.item.size, shape.bins
  local ordinal, position = math.max(size, 4), problem.huge and 8 or 4
  local moved = problem.has_payload and math.max(size, shape.staged_bytes) or size
  local tile = threads * shape.tile_rows
  local split = tile * (moved + (shape.splits_stably and 4 or 0)) + ranker(threads, bins)
  local search = shape.passes and 0 or 16 * threads + 2 * bins * ordinal + shape.scale_bytes
  local sampler = threads * shape.sample_rows * ordinal + bins * (2 * ordinal + 8) + threads + 2 * shape.scale_bytes
  local capacity, kept = threads * policy.items, shape.is_bare and 0 or moved
  local counts =
    math.max(ranker(threads, 1 << shape.digit_bits), (policy.items + 7) // 8 * 16 * threads + threads // 4 + 128)
  counts = math.max(counts, threads * shape.network_run * 2 * ordinal)
  local map = shape.gathers and capacity // 4 + 4 * shape.most_pieces + threads // 2 or 0
  local bytes = {
    triage = rooms.short(threads, shape.run, problem) + 28 * threads,
    sample = sampler,
    count = search + 8 * bins,
    add_up = -SLACK,
    clear = -SLACK,
    scatter = split + search + 2 * bins * position,
    partition = search + math.max(split, shape.samples_in_tiles and sampler or 0),
    finish = capacity * (4 + kept) + capacity // 8 + counts + threads // 2 + map,
  }
  for kernel, own in pairs(bytes) do
    bytes[kernel] = own + SLACK
  end
  return bytes
end

return rooms
