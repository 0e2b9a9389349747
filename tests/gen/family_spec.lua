local family = require("gen.family")

local device = { arch = 90, sm_count = 4, shared_bytes = 1000, l2_bytes = 1 }

local function geometry(policy)
  return { threads = policy.threads, shared_bytes = policy.threads }
end

local description = {
  variants = {
    wide = {
      space = { threads = { 64, 128, 2048, default = 128 }, form = { "a", "b" } },
      fits = function(policy)
        return policy.form == "a" or policy.threads == 64
      end,
      suits = function(policy, problem)
        return problem.size_class < 20 or policy.threads > 64
      end,
      geometry = geometry,
    },
    never = {
      space = {},
      applies = function()
        return false
      end,
      geometry = geometry,
    },
  },
}

local function problem(size_class)
  return family.problem(description, "op=sum out=u64 type=u8", size_class, {})
end

describe("a family", function()
  it("derives a problem's types and operator", function()
    assert.equal(1, problem(0).item.size)
    assert.equal("u64", problem(0).operator.core)
  end)

  it("lists the policies that fit, in canonical text", function()
    local all = { "wide form=a threads=64", "wide form=a threads=128", "wide form=b threads=64" }
    assert.same(all, family.policies(description, problem(0), device))
    assert.same({ all[2] }, family.policies(description, problem(24), device))
  end)

  it("offers no cluster of more than two SMs, but serves one that is stored", function()
    local function clustered(policy)
      return { threads = 512, cluster = policy.blocks }
    end
    local roomy = { arch = 90, sm_count = 4, shared_bytes = 100000, l2_bytes = 1 }
    local clusters = { variants = { only = { space = { blocks = { 4, 8 } }, geometry = clustered } } }
    assert.same({ "only blocks=4" }, family.policies(clusters, problem(0), roomy))
    assert.equal(8, family.policy(clusters, "only blocks=8", problem(24), roomy).blocks)
  end)

  it("leaves two SMs the registers for a cluster, unless it has too many threads for them", function()
    local function min_blocks(given)
      local variant = {
        geometry = function()
          return given
        end,
      }
      return family.geometry(variant, {}, problem(14), device).min_blocks
    end
    assert.equal(2, min_blocks({ threads = 512, cluster = 4, min_blocks = 1 }))
    assert.equal(4, min_blocks({ threads = 256, cluster = 8 }))
    assert.equal(6, min_blocks({ threads = 256, cluster = 8, min_blocks = 6 }))
    assert.equal(2, min_blocks({ threads = 512, cluster = 8 }))
    assert.is_nil(min_blocks({ threads = 256, cluster = 2 }))
  end)

  it("lists the same from candidates that another size class has used", function()
    local candidates = family.candidates(description, problem(24), device)
    for _, size_class in ipairs({ 24, 0, 10, 24 }) do
      local sized = problem(size_class)
      assert.same(family.policies(description, sized, device), family.policies(description, sized, device, candidates))
    end
  end)

  it("reads a policy of its space", function()
    local policy = family.policy(description, "wide threads=128 form=a", problem(24), device)
    assert.same({ variant = "wide", form = "a", threads = 128 }, policy)
  end)

  it("gives a parameter that a policy leaves out its default, or else its first value", function()
    assert.equal("wide form=a threads=128", select(2, family.policy(description, "wide", problem(24), device)))
  end)

  for text, reason in pairs({
    [""] = "the variants are never, wide",
    ["never"] = "does not apply",
    ["wide form=a threads=65"] = "threads must be one of 64, 128, 2048",
    ["wide form=a threads=128 more=1"] = "no parameter more",
    ["wide form=a threads=128 threads=128"] = "not a new name=value",
    ["wide form=a); threads=128"] = "not a new name=value",
    ["wide form=b threads=128"] = "do not go together",
    ["wide form=a threads=2048"] = "more shared memory",
    ["wide form=a threads=64"] = "not meant for this size",
  }) do
    it(("refuses '%s'"):format(text), function()
      local policy, found = family.policy(description, text, problem(24), device)
      assert.is_nil(policy)
      assert.matches(reason, found, 1, true)
    end)
  end
end)
