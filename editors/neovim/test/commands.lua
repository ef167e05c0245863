-- :Valuesls, :checkhealth, the help file, and buffers other than the values file.
local t = dofile(vim.fs.dirname(arg[0]) .. "/helpers.lua")
assert(not pcall(t.setup, { fixOnSave = true }), "a misspelt option was accepted")
t.setup()

vim.filetype.add({ filename = { ["prod.yaml"] = "yaml.helm-values", ["deployment.yaml"] = "helm" } })
vim.cmd.edit("deploy/prod.yaml")
local values = vim.api.nvim_get_current_buf()
vim.api.nvim_buf_set_lines(values, 0, -1, false, { 'replicas: "7"', "workers: 2", "banner: 5" })
t.await_errors(1)

vim.cmd("Valuesls rule")
assert(vim.bo.readonly and t.text(0):find(t.errors(values)[1].code, 1, true), "the rule's page did not open")
vim.cmd.close()

vim.cmd("Valuesls fix")
t.await_errors(0)
vim.cmd("Valuesls tidy")
t.await("the redundant key to go", function()
  return t.text(values) == "replicas: 7\nbanner: 5"
end)

vim.cmd("Valuesls values")
t.await_window("common.yaml")
vim.cmd("Valuesls diff")
t.await_window("+  replicas: 7")
vim.cmd("Valuesls manifests")
t.await_window("# Source:")
vim.api.nvim_buf_set_lines(values, 0, 1, false, { "replicas: 8" })
t.await_window("\n  replicas: 8")
vim.cmd("silent only")

vim.cmd.split("charts/web/templates/deployment.yaml")
vim.cmd("silent %s/ | quote//")
t.await_errors(1, values)

t.write("other.yaml", 'workers: "4"\n')
vim.cmd.split("other.yaml")
t.await_attached()
vim.cmd("Valuesls chart charts/web")
t.await_errors(1)

vim.cmd.split("package.json")
vim.cmd.split("values.json")
t.await_attached()
t.same(#vim.lsp.get_clients({ bufnr = vim.fn.bufnr("package.json") }), 0)

vim.cmd("silent checkhealth valuesls")
t.await("the health report", function()
  return t.text(0):find("running in")
end)
assert(not t.text(0):find("ERROR") and not t.text(0):find("WARNING"), t.text(0))

vim.cmd.help(":Valuesls")
t.same(vim.fn.expand("%:t"), "valuesls.txt")
t.pass()
