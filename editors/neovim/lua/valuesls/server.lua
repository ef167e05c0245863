--- Requests to the language server.
local M = {}

--- The protocol's code for a request that an edit has made out of date.
M.CONTENT_MODIFIED = -32801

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

--- Links a buffer to a chart until the server stops.
---@param client vim.lsp.Client
---@param buf integer
---@param chart string A path or a remote chart.
function M.link(client, buf, chart)
  local path = vim.fs.abspath(vim.fs.normalize(chart))
  local links = { [vim.uri_from_bufnr(buf)] = vim.uv.fs_stat(path) and vim.fs.normalize(path) or chart }
  client.settings = vim.tbl_deep_extend("force", client.settings, { valuesls = { links = links } })
  client:notify("workspace/didChangeConfiguration", { settings = client.settings })
end

return M
