--- Read-only windows beside a values file, which follow it as it is edited.
local server = require("valuesls.server")

local M = {}

---@alias valuesls.View "manifests"|"values"|"diff"

---@type table<valuesls.View, string>
local when_empty = {
  manifests = "The chart renders nothing with these values.",
  values = "There are no values.",
  diff = "The unsaved edits change no manifest.",
}

---@param buf integer
---@param text string
local function fill(buf, text)
  vim.bo[buf].modifiable = true
  vim.api.nvim_buf_set_lines(buf, 0, -1, false, vim.split(text, "\r?\n", { trimempty = true }))
  vim.bo[buf].modifiable = false
end

---@param source integer
---@param buf integer
---@param view valuesls.View
local function refresh(source, buf, view)
  local client = server.of(source)
  if not client then
    return
  end
  server.execute(client, source, "valuesls.preview", { view = view }, function(err, text)
    if not vim.api.nvim_buf_is_valid(buf) then
      return
    elseif err and err.code == server.CONTENT_MODIFIED then
      refresh(source, buf, view)
    elseif err then
      fill(buf, "# There is no preview: " .. err.message:gsub("\n", "\n# "))
    else
      fill(buf, text ~= "" and text or "# " .. when_empty[view])
    end
  end)
end

---@param source integer
---@param name string
---@param view valuesls.View
---@return integer
local function create(source, name, view)
  local buf = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buf, name)
  vim.bo[buf].bufhidden = "wipe"
  vim.bo[buf].undolevels = -1
  vim.bo[buf].filetype = view == "diff" and "diff" or "yaml"
  fill(buf, "# Rendering…")
  vim.api.nvim_open_win(buf, false, { split = "right" })
  vim.keymap.set("n", "q", "<Cmd>close<CR>", { buffer = buf, desc = "Close the preview" })
  local function follow()
    if not vim.api.nvim_buf_is_valid(buf) then
      return true
    end
    refresh(source, buf, view)
  end
  vim.api.nvim_create_autocmd({ "DiagnosticChanged", "BufWritePost" }, { buffer = source, callback = follow })
  vim.api.nvim_create_autocmd("User", { pattern = "ValueslsFollow", callback = follow })
  return buf
end

---@param source integer
---@param view valuesls.View
function M.open(source, view)
  local name = ("valuesls://%s/%s"):format(view, vim.fn.fnamemodify(vim.api.nvim_buf_get_name(source), ":."))
  local shown = vim.iter(vim.api.nvim_list_bufs()):find(function(buf)
    return vim.api.nvim_buf_get_name(buf) == name
  end)
  refresh(source, shown or create(source, name, view), view)
end

return M
