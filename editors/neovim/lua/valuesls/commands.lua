--- The subcommands of :Valuesls.
local choose = require("valuesls.choose")
local preview = require("valuesls.preview")
local server = require("valuesls.server")

local M = {}

---@alias valuesls.Subcommand fun(client: vim.lsp.Client, buf: integer, argument: string)

local notify = server.notify

---@param view valuesls.View
---@return valuesls.Subcommand
local function preview_command(view)
  return function(_, buf)
    preview.open(buf, view)
  end
end

---@param kind string
---@return valuesls.Subcommand
local function code_action_command(kind)
  return function()
    vim.lsp.buf.code_action({ context = { only = { kind }, diagnostics = {} }, apply = true })
  end
end

---@param release { name: string, chart: string, checked: boolean }
---@return string
local function describe(release)
  if release.chart == "" then
    return "no chart is linked; use :Valuesls chart PATH"
  end
  local name = release.name ~= "" and ", as release " .. release.name or ""
  return (release.checked and "checked against " or "not checked against ") .. release.chart .. name
end

---@type table<string, valuesls.Subcommand>
local subcommands = {
  manifests = preview_command("manifests"),
  values = preview_command("values"),
  diff = preview_command("diff"),
  release = choose.release,
  restart = server.restart,
  fix = code_action_command("source.fixAll.valuesls"),
  tidy = code_action_command("source.removeRedundant.valuesls"),
}

function subcommands.download(client, buf)
  server.ask(client, buf, "valuesls.download", {}, function(count)
    notify(count > 0 and "the download is complete" or "there is nothing to download")
  end)
end

function subcommands.chart(client, buf, chart)
  if chart ~= "" then
    server.link(client, buf, chart)
  end
  server.ask(client, buf, "valuesls.releases", {}, function(result)
    if result.unlinked then
      choose.chart(client, buf)
    elseif #result.releases == 0 then
      notify("this file sets no Helm values")
    else
      notify(table.concat(vim.tbl_map(describe, result.releases), "\n"))
    end
  end)
end

function subcommands.rule(_, buf)
  for _, diagnostic in ipairs(vim.diagnostic.get(buf, { lnum = vim.fn.line(".") - 1 })) do
    local page = vim.tbl_get(diagnostic, "user_data", "lsp", "codeDescription", "href")
    if diagnostic.source == "valuesls" and page then
      vim.cmd.sview(vim.fn.fnameescape(vim.uri_to_fname(page)))
      return
    end
  end
  notify("there is no finding on this line")
end

---@param line string What follows :Valuesls.
function M.run(line)
  local name, argument = vim.trim(line):match("^(%S*)%s*(.*)$")
  local buf = vim.api.nvim_get_current_buf()
  local client = server.of(buf)
  if not subcommands[name] then
    notify(("%q is not one of %s"):format(name, table.concat(M.complete("", ""), ", ")), vim.log.levels.ERROR)
  elseif name == "restart" then
    server.restart()
  elseif not client then
    notify("the server is not attached to this buffer: see :checkhealth valuesls", vim.log.levels.ERROR)
  else
    subcommands[name](client, buf, argument)
  end
end

---@param lead string
---@param line string
---@return string[]
function M.complete(lead, line)
  if line:find("%schart%s") then
    return vim.fn.getcompletion(lead, "file")
  end
  local typed = line:match("%srelease%s+(.*)$")
  if typed then
    -- A name may hold spaces, and Neovim replaces only the last word.
    return vim.iter(choose.release_names(vim.api.nvim_get_current_buf())):map(function(name)
      return vim.startswith(name, typed) and name:sub(#typed - #lead + 1) or nil
    end):totable()
  end
  local names = vim.tbl_filter(function(name)
    return vim.startswith(name, lead)
  end, vim.tbl_keys(subcommands))
  table.sort(names)
  return names
end

return M
