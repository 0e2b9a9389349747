// The kernels that a policy's steps launch. docs/sort.md has the algorithm.
//@ for _, kernel in ipairs(geometry.kernels) do include("sort/" .. kernel .. ".cu") end
