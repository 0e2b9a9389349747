// The root template of the variants `block`, `gather`, `scatter` and `digits`: it includes the kernels that a policy's
// steps launch. docs/sort.md has the algorithms, and sort/work.cu explains the kernels' words.
//@ for _, kernel in ipairs(geometry.kernels) do include("sort/" .. kernel .. ".cu") end
