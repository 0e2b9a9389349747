local expander = require("gen.expander")

local function expand(files, names)
  return expander.new(function(path)
    return expander.compile(files[path], path)
  end)("main.cu", names or {})
end

local function without_markers(text)
  return (text:gsub("#line[^\n]*\n", ""))
end

local function failure(template)
  return select(2, pcall(expand, { ["main.cu"] = template }))
end

describe("the expander", function()
  it("substitutes names, fields and expressions", function()
    local text = expand(
      { ["main.cu"] = "f($n, $t.size, $((n + 1) * 2), $on);\n" },
      { n = 3, t = { size = 8 }, on = false }
    )
    assert.equal("f(3, 8, 8, false);\n", without_markers(text))
  end)

  it("runs directives, and leaves quotes and backslashes alone", function()
    local text = expand({ ["main.cu"] = '  //@ for k = 1, 2 do\n"\\n" $k \\\n//@ end\n' })
    assert.equal('"\\n" 1 \\\n"\\n" 2 \\\n', without_markers(text))
  end)

  it("includes a template once, and keeps the compiler's lines in step", function()
    local text = expand({ ["main.cu"] = 'a\n//@ include("b.cu") include("b.cu")\nc\nd\n', ["b.cu"] = "b\n" })
    assert.equal('#line 1 "main.cu"\na\n#line 1 "b.cu"\nb\n#line 3 "main.cu"\nc\nd\n', text)
  end)

  it("pastes a user's text as it is, under its own name", function()
    local text = expand({ ["main.cu"] = '//@ paste("op", text)\n' }, { text = "$x %s\n//@ error()" })
    assert.equal('#line 1 "op"\n$x %s\n//@ error()\n\n', text)
  end)

  it("fails on an undefined name, at the template's line", function()
    assert.equal("main.cu:2: missing is not defined", failure("a\n//@ if missing then end\n"))
  end)

  it("fails on a value that is no C text", function()
    assert.matches("main.cu:3: $math.missing is nil", failure("\n\n$math.missing\n"), 1, true)
    assert.matches("is float", failure("$(1 / 2)\n"))
  end)
end)
