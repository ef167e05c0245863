--- Choosing the chart of a buffer, and the release that it follows.
local server = require("valuesls.server")

local M = {}

---@class valuesls.Reader
---@field id string
---@field name string
---@field chart string
---@field chosen boolean

---@param client vim.lsp.Client
---@param buf integer
---@param id string Empty for all releases.
local function follow(client, buf, id)
  server.ask(client, buf, "valuesls.follow", { release = id }, function()
    vim.api.nvim_exec_autocmds("User", { pattern = "ValueslsFollow", modeline = false })
  end)
end

---@param reader valuesls.Reader
---@return string
local function describe(reader)
  return reader.name .. (reader.chart ~= "" and " (" .. reader.chart .. ")" or "") .. (reader.chosen and " *" or "")
end

--- Follows the release of a name, or without one, lets the user pick.
---@param client vim.lsp.Client
---@param buf integer
---@param name? string
function M.release(client, buf, name)
  ---@param readers valuesls.Reader[]
  server.ask(client, buf, "valuesls.readers", {}, function(readers)
    local choices = { { id = "", name = "all", chart = "", chosen = false }, unpack(readers) }
    if name and name ~= "" then
      local named = vim.iter(choices):rfind(function(reader)
        return reader.name == name
      end)
      if named then
        follow(client, buf, named.id)
      else
        server.notify(("no release named %q reads this file"):format(name), vim.log.levels.ERROR)
      end
    elseif #readers < 2 then
      server.notify(#readers == 0 and "no release reads this file" or "only one release reads this file")
    else
      vim.ui.select(choices, { prompt = "Release to follow", kind = "valuesls.release", format_item = describe }, function(choice)
        if choice then
          follow(client, buf, choice.id)
        end
      end)
    end
  end)
end

--- Returns the names that M.release takes.
---@param buf integer
---@return string[]
function M.release_names(buf)
  local client = server.of(buf)
  local params = { command = "valuesls.readers", arguments = { { uri = vim.uri_from_bufnr(buf) } } }
  local reply = client and client:request_sync("workspace/executeCommand", params, 2000, buf)
  local names = { "all" }
  for _, reader in ipairs(reply and reply.result or {}) do
    table.insert(names, reader.name)
  end
  return names
end

--- Lets the user pick one of the workspace's charts.
---@param client vim.lsp.Client
---@param buf integer
function M.chart(client, buf)
  server.ask(client, buf, "valuesls.charts", {}, function(uris)
    if #uris == 0 then
      server.notify("no chart is linked, and the workspace has none; use :Valuesls chart {chart}")
      return
    end
    local options = {
      prompt = "Chart of this file",
      kind = "valuesls.chart",
      format_item = function(path)
        return vim.fn.fnamemodify(path, ":~:.")
      end,
    }
    vim.ui.select(vim.tbl_map(vim.uri_to_fname, uris), options, function(path)
      if path then
        server.link(client, buf, path)
      end
    end)
  end)
end

return M
