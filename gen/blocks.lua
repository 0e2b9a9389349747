-- The sizes and choices of templates/block/, for the families' descriptions.

local blocks = {}

-- The items in a pack, as block/pack.cu has it.
---@param problem Problem
---@return integer
function blocks.pack_items(problem)
  local size = problem.item.size
  return (problem.align or size) == size and 16 // size or 1
end

---@param problem Problem
---@return integer
function blocks.pack_bytes(problem)
  return blocks.pack_items(problem) * problem.item.size
end

-- The bytes of tagged scratch before block/mailbox.cu's first box.
blocks.mailbox_header = 256

-- The bytes of a box that holds a value of `size` bytes.
---@param size integer
---@return integer
function blocks.box_bytes(size)
  return size <= 4 and 8 or (size + 7) // 8 * 16
end

-- The forms of block/reduce.cu that an operator allows.
---@param any_order boolean
---@return string[]
function blocks.reduce_forms(any_order)
  return { "shuffles", "raking", any_order and "raking_commutative" or nil }
end

-- Whether a form of block/reduce.cu has room in static shared memory for values of `size` bytes.
---@param policy Policy
---@param size integer
---@return boolean
function blocks.reduce_fits(policy, size)
  return policy.reduce == "shuffles" or (policy.threads + 32) * size <= 40 * 1024
end

-- The geometry of a kernel that ends in block/grid_reduce.cu, over values of `size` bytes. With `blocks_per_sm` 0 it is
-- one block, and needs no scratch.
---@param policy Policy
---@param tile_items integer
---@param size integer
---@return Geometry
function blocks.grid_reduce_geometry(policy, tile_items, size)
  local alone = policy.blocks_per_sm == 0
  local box_bytes = math.max(blocks.box_bytes(size), 32)
  return {
    threads = policy.threads,
    tile_items = tile_items,
    blocks_per_sm = policy.blocks_per_sm,
    max_blocks = alone and 1 or policy.threads,
    -- Left to itself, the compiler saves registers by holding loads back.
    min_blocks = policy.vectors * (size > 8 and 2 or 1) > 4 and size <= 16 and 1024 // policy.threads or nil,
    tagged = not alone and { fixed = blocks.mailbox_header, per_block = box_bytes } or nil,
  }
end

return blocks
