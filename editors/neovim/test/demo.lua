-- The README's demo: three mistakes, and a quick fix for each.
local t = dofile(vim.fs.dirname(arg[0]) .. "/helpers.lua")
t.setup()

local file = "values-prod.yaml"
local before = t.read(file)
vim.cmd.edit(file)
for left = 3, 1, -1 do
  t.quick_fix(t.await_errors(left)[1])
end
t.await_errors(0)
vim.cmd("silent write")
t.same(t.read(file), (before:gsub('"3"', "3"):gsub('"0%.5"', "0.5"):gsub("cpu: 4", 'cpu: "4"')))
t.pass()
