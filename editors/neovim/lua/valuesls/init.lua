local M = {}

---@class valuesls.Options
---@field path? string The valuesls program. Default: the one on PATH.
---@field fix_on_save? boolean Apply the safe fixes before each write.
---@field download? boolean Download missing charts without asking.
---@field mark_upgrades? boolean Mark an edit that will break the upgrade from Git's HEAD. Default: true.
---@field code_lens? boolean Show the code lens that chooses a release or a chart. Default: true.
---@field kube_version? string The Kubernetes version to render for, such as "1.34".
---@field helm_version? 3|4

---@type table<string, type>
local option_types = {
  path = "string",
  fix_on_save = "boolean",
  download = "boolean",
  mark_upgrades = "boolean",
  code_lens = "boolean",
  kube_version = "string",
  helm_version = "number",
}

--- Enables the language server and creates :Valuesls.
---@param options? valuesls.Options
function M.setup(options)
  if vim.fn.has("nvim-0.11") == 0 then
    error("valuesls needs Neovim 0.11 or later", 2)
  end
  options = options or {}
  for name, value in pairs(options) do
    if not option_types[name] then
      error(("valuesls has no option %q: see :help valuesls.setup()"):format(name), 2)
    end
    vim.validate(name, value, option_types[name])
  end

  vim.lsp.config("valuesls", {
    cmd = options.path and { vim.fs.normalize(options.path), "serve" },
    init_options = {
      download = options.download or false,
      markUpgrades = options.mark_upgrades,
      kubeVersion = options.kube_version,
      helmVersion = options.helm_version,
    },
  })
  vim.lsp.enable("valuesls")

  local group = vim.api.nvim_create_augroup("valuesls", {})
  if options.fix_on_save then
    vim.api.nvim_create_autocmd("BufWritePre", {
      group = group,
      callback = function(event)
        require("valuesls.server").fix_before_write(event.buf)
      end,
    })
  end
  if options.code_lens ~= false then
    vim.api.nvim_create_autocmd("LspAttach", {
      group = group,
      callback = function(event)
        local client = vim.lsp.get_client_by_id(event.data.client_id)
        if client and client.name == "valuesls" then
          require("valuesls.server").show_lenses(client, event.buf)
        end
      end,
    })
  end
  vim.api.nvim_create_autocmd("BufReadPost", {
    group = group,
    callback = function(event)
      if require("valuesls.server").is_copy(event.match) then
        vim.bo[event.buf].readonly, vim.bo[event.buf].modifiable = true, false
      end
    end,
  })
  vim.api.nvim_create_autocmd("BufFilePre", {
    group = group,
    callback = function(event)
      require("valuesls.server").keep_link(event.buf)
    end,
  })
  vim.api.nvim_create_autocmd({ "FocusGained", "ShellCmdPost", "TermLeave" }, {
    group = group,
    callback = function()
      require("valuesls.server").look_at_disk()
    end,
  })
  vim.api.nvim_create_user_command("Valuesls", function(call)
    require("valuesls.commands").run(call.args)
  end, {
    nargs = 1,
    desc = "Previews and actions for Helm values",
    complete = function(lead, line)
      return require("valuesls.commands").complete(lead, line)
    end,
  })
end

return M
