-- Choosing the chart of an unlinked file, which lasts through a rename and a crash of the server.
local t = dofile(vim.fs.dirname(arg[0]) .. "/helpers.lua")
t.setup()

t.write("deploy/other.yaml", 'workers: "4"\n')
vim.cmd.edit("deploy/other.yaml")
t.await_attached()
t.pick("charts/web")
vim.lsp.codelens.run()
t.await_errors(1)

vim.lsp.util.rename(vim.fn.expand("%:p"), vim.fs.abspath("moved.yaml"))
vim.api.nvim_buf_set_lines(0, -1, -1, false, { 'replicas: "2"' })
t.await_errors(2)

local warning
---@diagnostic disable-next-line: duplicate-set-field
vim.notify = function(message)
  warning = message:find("Valuesls restart") or warning
end
vim.uv.kill(vim.api.nvim_get_proc_children(vim.fn.getpid())[1], "sigkill")
t.await("the offer of a restart", function()
  return warning
end)
t.await_errors(0)
vim.cmd("Valuesls restart")
t.await_errors(2)
t.pass()
