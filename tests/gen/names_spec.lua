local names = require("gen.names")

local columns = { "x", "int", "order total", "a`b", "max", "e5" }

local function resolve(text)
  return names.resolve(text, columns, function(column, is_null)
    return (is_null and "N" or "C") .. column
  end)
end

local function terms(text)
  local codes = {}
  for index, term in ipairs(resolve(text).terms) do
    codes[index] = term.code
  end
  return table.concat(codes, ";")
end

describe("a column's name", function()
  it("is found bare, in backquotes, and as a whole text", function()
    assert.equal("C1+C2 * C3-C4", resolve("x+`int` * `order total`-`a``b`").code)
    assert.equal(3, resolve("order total").column)
    assert.equal(2, resolve("int").column)
  end)

  it("is not a keyword, a member, a function, or part of a literal or a comment", function()
    local text = [[(int)p.x + q->x + x.y + max(1.e5, 1e5) + '`' + "x\"x" /* x */ + xx]]
    assert.same({ text, 0 }, { resolve(text).code, resolve(text).reads })
  end)

  it("may be tested for null", function()
    local found = resolve("is_null( `int` ) ? x : `int`")
    assert.same({ "N2 ? C1 : C2", 3, 2 }, { found.code, found.reads, found.tests })
  end)

  it("reaches no code if no column has it", function()
    local code = resolve('`"); evil(\n`').code
    assert.equal([[\042\051\073 evil\050\012]], code:match("name `(.*)`"))
  end)
end)

describe("a filter", function()
  it("is cut at its outermost ands", function()
    assert.equal("C1 > 0; f(C1 && 1); (C5 || C1)", terms("x > 0 && f(x && 1) and (max || x)"))
  end)

  it("stays whole if anything binds less tightly", function()
    for _, text in ipairs({ "a && b || c", "a && b ? c : d", "a && b, c", "a or b && c" }) do
      assert.equal(text, terms(text))
    end
  end)
end)
