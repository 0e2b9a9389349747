-- The variant `tally`, for a whole array of 1- or 2-byte keys alone: see templates/sort/tally.cu.

local formula = require("gen.formula")
local steps = require("gen.steps")

---@param problem Problem
---@return integer
local function window_bytes(problem)
  return 4 * (problem.item.size == 1 and 256 or 32768) + 128
end

---@type Variant
return {
  template = "sort/tally.cu",
  space = { threads = { 1024, 512 }, piece = { 32768, 16384, 65536 }, parts = { 4, 2, 8 } },

  applies = function(problem, device)
    local fits = problem.item.size <= 2 and window_bytes(problem) + 1024 <= device.shared_bytes
    return fits and not problem.has_payload and not problem.by
  end,

  geometry = function(policy, problem, device)
    local size, threads = problem.item.size, policy.threads
    local most_chunks = size == 1 and 2 * device.sm_count or math.max(device.sm_count // 2, 1)
    local most_pieces = most_chunks * (problem.ties_show and 16 or 1)
    local pieces = formula.min(formula.ceil_div(steps.items, policy.piece), most_pieces)
    local parts = formula.min(formula.ceil_div(steps.items, 2048), policy.parts * device.sm_count)
    local tallies_bytes = ((1 << 8 * size) + 32) * (problem.huge and 8 or 4) + 16 * most_pieces
    local tallies = { name = "tallies", bytes = tallies_bytes }
    local kept = problem.ties_show and { name = "kept", bytes = size * steps.items } or 0

    ---@param kernel string
    ---@param blocks Amount
    ---@return Launch
    local function launch(kernel, blocks)
      local is_tally = kernel == "tally"
      return {
        kernel = "wt_sort_" .. kernel,
        grid = { blocks },
        block = { threads },
        arguments = { steps.struct, tallies, is_tally and pieces or kept },
        shared_bytes = is_tally and window_bytes(problem) or 0,
        dependent = device.arch >= 90,
      }
    end

    local list =
      { launch("clear", tallies_bytes // (16 * threads) + 1), launch("tally", formula.min(pieces, most_chunks) * size) }
    list[3] = problem.ties_show and launch("collect", pieces) or nil
    list[#list + 1] = launch("fill", parts + formula.min(parts, 1) * (size == 1 and 1 or 16))
    return {
      threads = threads,
      tile_items = policy.piece // 2,
      steps = list,
      most_pieces = most_pieces,
      carried_bytes = 4,
    }
  end,
}
