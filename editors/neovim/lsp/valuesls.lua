--- Filetypes that are mostly unrelated to Helm. The server attaches only if the path matches the pattern.
---@type table<string, string>
local path_patterns = {
  json = "values[^/]*/?[^/]*%.json$",
  mustache = "/templates/",
  smarty = "%.tpl$",
}

--- Returns the widest folder that is known to be one project, as releases can lie far from their charts.
---@param path string
---@return string?
local function root_of(path)
  local marked = vim.fs.root(path, ".git") or vim.fs.root(path, ".valuesls.yaml")
  if marked then
    return marked
  end
  local charts = vim.fs.find("Chart.yaml", { path = vim.fs.dirname(path), upward = true, limit = math.huge })
  local root = charts[1] and vim.fs.dirname(charts[#charts])
  local cwd = vim.fn.getcwd()
  local holds_home = vim.fs.relpath(cwd, vim.uv.os_homedir() or cwd)
  return not holds_home and vim.fs.relpath(cwd, root or path) and cwd or root
end

---@type vim.lsp.Config
return {
  cmd = { "valuesls", "serve" },
  filetypes = {
    "yaml",
    "yaml.helm-values",
    "helm",
    "gotmpl",
    "terraform",
    "terraform-vars",
    "opentofu",
    "opentofu-vars",
    "json",
    "mustache",
    "smarty",
  },
  root_dir = function(buf, attach)
    local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buf))
    if path ~= "" and not path:find("^%a[%w+.-]+://") and path:find(path_patterns[vim.bo[buf].filetype] or "") then
      attach(root_of(path))
    end
  end,
  -- Ask for pushed diagnostics: they arrive with each keystroke, and follow changes in other files on every version of Neovim.
  before_init = function(params)
    params.capabilities = vim.deepcopy(params.capabilities)
    params.capabilities.textDocument.diagnostic = nil
  end,
}
