--- Requests to the language server.
local M = {}

--- The protocol's code for a request that an edit has made out of date.
M.CONTENT_MODIFIED = -32801

---@param message string
---@param level? integer
function M.notify(message, level)
  vim.notify("valuesls: " .. message, level)
end

---@param buf integer
---@return vim.lsp.Client?
function M.of(buf)
  return vim.lsp.get_clients({ name = "valuesls", bufnr = buf })[1]
end

--- Runs one of the server's commands on a buffer.
---@param client vim.lsp.Client
---@param buf integer
---@param command string
---@param argument table
---@param done lsp.Handler
function M.execute(client, buf, command, argument, done)
  argument.uri = vim.uri_from_bufnr(buf)
  client:request("workspace/executeCommand", { command = command, arguments = { argument } }, done, buf)
end

--- Like M.execute, but shows an error to the user, and passes on only a result.
---@param client vim.lsp.Client
---@param buf integer
---@param command string
---@param argument table
---@param done fun(result: any)
function M.ask(client, buf, command, argument, done)
  M.execute(client, buf, command, argument, function(err, result)
    if err then
      M.notify(err.message, vim.log.levels.ERROR)
    else
      done(result)
    end
  end)
end

--- Reports whether a path is one of the server's read-only copies, such as a file of a packed chart.
---@param path string
---@return boolean
function M.is_copy(path)
  return vim.iter(vim.lsp.get_clients({ name = "valuesls" })):any(function(client)
    local folder = vim.tbl_get(client.server_capabilities or {}, "experimental", "readOnlyFolder")
    folder = folder and vim.uv.fs_realpath(vim.uri_to_fname(folder))
    return folder ~= nil and vim.fs.relpath(folder, vim.uv.fs_realpath(path) or path) ~= nil
  end)
end

--- Stops the servers, and starts them again for the loaded buffers.
function M.restart()
  for _, client in ipairs(vim.lsp.get_clients({ name = "valuesls" })) do
    client:stop()
  end
  for _, buf in ipairs(vim.tbl_filter(vim.api.nvim_buf_is_loaded, vim.api.nvim_list_bufs())) do
    vim.api.nvim_exec_autocmds("FileType", { group = "nvim.lsp.enable", buffer = buf, modeline = false })
  end
end

--- Shows the code lenses of a buffer, and keeps them current.
---@param client vim.lsp.Client
---@param buf integer
function M.show_lenses(client, buf)
  if vim.fn.has("nvim-0.12") == 1 then
    vim.lsp.codelens.enable(true, { bufnr = buf })
    return
  end
  local function refresh()
    if client.attached_buffers[buf] then
      ---@diagnostic disable-next-line: deprecated
      vim.lsp.codelens.refresh({ bufnr = buf })
    end
    return client:is_stopped()
  end
  vim.api.nvim_create_autocmd("DiagnosticChanged", { buffer = buf, callback = refresh })
  vim.api.nvim_create_autocmd("User", { pattern = "ValueslsFollow", callback = refresh })
end

--- Applies the safe fixes, or nothing if they are not ready in half a second.
---@param buf integer
function M.fix_before_write(buf)
  local client = M.of(buf)
  if not client then
    return
  end
  local start = { line = 0, character = 0 }
  local reply = client:request_sync("textDocument/codeAction", {
    textDocument = { uri = vim.uri_from_bufnr(buf) },
    range = { start = start, ["end"] = start },
    context = { only = { "source.fixAll" }, diagnostics = {}, triggerKind = vim.lsp.protocol.CodeActionTriggerKind.Automatic },
  }, 500, buf)
  for _, action in ipairs(reply and reply.result or {}) do
    vim.lsp.util.apply_workspace_edit(action.edit, client.offset_encoding)
  end
end

--- Tells the server that files may have changed, so that it does not wait for its next poll.
function M.look_at_disk()
  for _, client in ipairs(vim.lsp.get_clients({ name = "valuesls" })) do
    client:notify("workspace/didChangeWatchedFiles", { changes = {} })
  end
end

--- Links a buffer to a chart until Neovim exits.
---@param client vim.lsp.Client
---@param buf integer
---@param chart string A path or a remote chart.
function M.link(client, buf, chart)
  local path = vim.fs.abspath(vim.fs.normalize(chart))
  local links = { [vim.uri_from_bufnr(buf)] = vim.uv.fs_stat(path) and vim.fs.normalize(path) or chart }
  client.settings = vim.tbl_deep_extend("force", client.settings, { valuesls = { links = links } })
  client:notify("workspace/didChangeConfiguration", { settings = client.settings })
  vim.lsp.config("valuesls", { settings = { valuesls = { links = links } } }) -- for a server that starts later
end

--- Gives a buffer's chart to its next name, after :saveas or :file.
---@param buf integer
function M.keep_link(buf)
  local client = M.of(buf)
  local chart = client and vim.tbl_get(client.settings, "valuesls", "links", vim.uri_from_bufnr(buf))
  if client and chart then
    vim.api.nvim_create_autocmd("BufFilePost", {
      buffer = buf,
      once = true,
      callback = function()
        M.link(client, buf, chart)
      end,
    })
  end
end

return M
