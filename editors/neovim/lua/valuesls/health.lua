--- :checkhealth valuesls
local M = {}

---@param program string
local function check_program(program)
  if vim.fn.executable(program) == 0 then
    vim.health.error(("%s was not found"):format(program), {
      "Run `go install ./cmd/valuesls` in the repository, and put Go's bin folder on PATH.",
      'Or name the program: require("valuesls").setup({ path = "/path/to/valuesls" })',
    })
    return
  end
  local result = vim.system({ program, "version" }, { text = true }):wait(10000)
  if result.code == 0 then
    vim.health.ok(("%s: %s"):format(vim.fn.exepath(program), vim.trim(result.stdout or "")))
  else
    vim.health.error(("`%s version` failed: %s"):format(program, vim.trim(result.stderr or "")))
  end
end

function M.check()
  vim.health.start("valuesls")
  if vim.fn.has("nvim-0.11") == 0 then
    vim.health.error("valuesls needs Neovim 0.11 or later")
    return
  end
  local cmd = vim.lsp.config.valuesls.cmd
  if type(cmd) == "table" then
    check_program(cmd[1])
  end
  if vim.fn.exists(":Valuesls") == 0 then
    vim.health.warn("setup() has not run", 'Add require("valuesls").setup() to your configuration.')
  end
  local clients = vim.lsp.get_clients({ name = "valuesls" })
  for _, client in ipairs(clients) do
    local buffers = vim.tbl_count(client.attached_buffers)
    vim.health.ok(("running in %s, with %d buffer(s)"):format(client.root_dir or "no folder", buffers))
  end
  if #clients == 0 then
    vim.health.info("not running: it starts when you open a YAML or Terraform file")
  end
end

return M
