--- Filetypes that are mostly unrelated to Helm. The server attaches only if the path matches the pattern.
---@type table<string, string>
local path_patterns = {
  json = "values[^/]*/?[^/]*%.json$",
  mustache = "/templates/",
  smarty = "%.tpl$",
  text = "/templates/",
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
    "text",
  },
  root_dir = function(buf, attach)
    local path = vim.fs.normalize(vim.api.nvim_buf_get_name(buf))
    local is_own_file = path ~= "" and not path:find("^%a[%w+.-]+://") and not require("valuesls.server").is_copy(path)
    if is_own_file and path:find(path_patterns[vim.bo[buf].filetype] or "") then
      attach(root_of(path))
    end
  end,
  commands = {
    ["valuesls.follow"] = function(_, context)
      require("valuesls.choose").release(assert(vim.lsp.get_client_by_id(context.client_id)), context.bufnr)
    end,
    ["valuesls.link"] = function(_, context)
      require("valuesls.choose").chart(assert(vim.lsp.get_client_by_id(context.client_id)), context.bufnr)
    end,
  },
  on_exit = function(code, signal)
    if code ~= 0 or signal ~= 0 then
      vim.schedule(function()
        require("valuesls.server").notify("the server has stopped; use :Valuesls restart", vim.log.levels.WARN)
      end)
    end
  end,
  -- Ask for pushed diagnostics: they arrive with each keystroke, and follow changes in other files on every version of Neovim.
  before_init = function(params)
    params.capabilities = vim.deepcopy(params.capabilities)
    params.capabilities.textDocument.diagnostic = nil
  end,
}
