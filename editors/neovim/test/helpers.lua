local M = {}

vim.opt.runtimepath:prepend(vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h"))

function M.setup(options)
  require("valuesls").setup(vim.tbl_extend("force", { path = vim.env.VALUESLS_BINARY }, options or {}))
end

--- Waits until done returns something, and returns that.
function M.await(what, done)
  local result
  local ok = vim.wait(60000, function()
    result = done()
    return result and true or false
  end, 20)
  assert(ok, ("gave up waiting for %s; the diagnostics are %s"):format(what, vim.inspect(vim.diagnostic.get())))
  return result
end

function M.errors(buf)
  return vim.diagnostic.get(buf or 0, { severity = vim.diagnostic.severity.ERROR })
end

function M.await_errors(count, buf)
  return M.await(count .. " errors", function()
    return #M.errors(buf) == count and M.errors(buf)
  end)
end

function M.read(path)
  return assert(io.open(path, "rb")):read("*a")
end

function M.write(path, text)
  local file = assert(io.open(path, "wb"))
  file:write(text)
  file:close()
end

function M.text(buf)
  return table.concat(vim.api.nvim_buf_get_lines(buf, 0, -1, false), "\n")
end

function M.same(got, want)
  assert(got == want, ("got %s, want %s"):format(vim.inspect(got), vim.inspect(want)))
end

--- Applies the preferred fix of a diagnostic, as a user does with gra.
function M.quick_fix(diagnostic)
  local before = vim.b.changedtick
  vim.api.nvim_win_set_cursor(0, { diagnostic.lnum + 1, diagnostic.col })
  vim.lsp.buf.code_action({
    apply = true,
    filter = function(action)
      return action.isPreferred == true
    end,
  })
  M.await("the quick fix", function()
    return vim.b.changedtick ~= before
  end)
end

--- Waits for another window whose buffer holds text, and returns the window.
function M.await_window(text)
  return M.await("a window with " .. text, function()
    return vim.iter(vim.api.nvim_list_wins()):find(function(window)
      return window ~= vim.api.nvim_get_current_win() and M.text(vim.api.nvim_win_get_buf(window)):find(text, 1, true) ~= nil
    end)
  end)
end

function M.await_attached()
  M.await("the server to attach", function()
    return vim.lsp.get_clients({ bufnr = 0 })[1]
  end)
end

--- Answers the next lists with the item that starts with text.
function M.pick(text)
  ---@diagnostic disable-next-line: duplicate-set-field
  vim.ui.select = function(items, options, done)
    done(vim.iter(items):find(function(item)
      return vim.startswith(options.format_item(item), text)
    end))
  end
end

--- Types keys that end in Insert mode, and returns the first completion.
function M.first_completion(keys)
  local first
  vim.o.completeopt = "menuone,noinsert"
  vim.keymap.set("i", "<F2>", function()
    first = M.await("the completions", function()
      return vim.fn.complete_info({ "items" }).items[1]
    end)
  end)
  vim.api.nvim_feedkeys(vim.keycode(keys .. "<C-x><C-o><F2><C-e><Esc>"), "tx", false)
  return first.abbr
end

--- Neovim also exits with 0 when it gives up waiting for input, so a script says that it reached its end.
function M.pass()
  -- A message to a server that ends while Neovim exits would end Neovim with SIGPIPE.
  for _, client in ipairs(vim.lsp.get_clients()) do
    client:stop()
  end
  M.await("the servers to stop", function()
    return #vim.lsp.get_clients() == 0
  end)
  io.write("\nPASS\n")
end

return M
