-- A diagnostic, hover, completion, a quick fix and a save, in a CRLF file with wide characters before each edit.
local t = dofile(vim.fs.dirname(arg[0]) .. "/helpers.lua")
t.setup({ fix_on_save = true })

local file = "deploy/prod.yaml"
t.write(file, '# 日本語 😀\r\nresources: { limits: { example.com/gpu: 1, memory: 1gi } } # é\r\nbanner: é😀\r\nworkers: "4"\r\n')
vim.cmd.edit(file)
t.await_errors(2)

vim.fn.search("workers")
vim.lsp.buf.hover()
vim.api.nvim_win_close(t.await_window("Processes in each pod."), true)

t.quick_fix(t.errors()[1].lnum == 1 and t.errors()[1] or t.errors()[2])
t.await_errors(1)

-- Completion needs Insert mode, which lasts only while keys are being fed. Left without keys, a script ends.
vim.o.completeopt = "menuone"
vim.keymap.set("i", "<F2>", function()
  t.await("the completions", function()
    return #vim.fn.complete_info({ "items" }).items > 0
  end)
end)
vim.api.nvim_feedkeys(vim.keycode("GologLevel: de<C-x><C-o><F2><C-y><Esc>"), "tx", false)

-- A save that runs out of time changes nothing, and the next one has the fixes.
t.await("the fix on save", function()
  vim.cmd("silent write")
  return not t.read(file):find('"4"')
end)
t.same(
  t.read(file),
  "# 日本語 😀\r\nresources: { limits: { example.com/gpu: 1, memory: 1Gi } } # é\r\nbanner: é😀\r\nworkers: 4\r\nlogLevel: debug\r\n"
)
t.await_errors(0)

vim.api.nvim_buf_set_lines(0, 0, -1, false, { '{ banner: é😀, workers: "4" }' })
t.quick_fix(t.await_errors(1)[1])
vim.cmd("silent write")
t.same(t.read(file), "{ banner: é😀, workers: 4 }\r\n")

vim.api.nvim_buf_set_lines(0, 0, -1, false, { 'workers: "4"', "banner: [" })
vim.cmd("silent write")
t.same(t.read(file), 'workers: "4"\r\nbanner: [\r\n')
t.pass()
