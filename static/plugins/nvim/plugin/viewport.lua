if vim.g.loaded_viewport then
  return
end
vim.g.loaded_viewport = true

if vim.fn.has("nvim-0.10") == 0 then
  vim.notify("Viewport's plugin needs Neovim 0.10 or later.", vim.log.levels.WARN)
  return
end

local viewport = require("viewport")

vim.api.nvim_create_user_command("Viewport", viewport.open, { desc = "Review the latest turn" })
if vim.fn.maparg("<leader>dv", "n") == "" then
  vim.keymap.set("n", "<leader>dv", viewport.open, { desc = "Viewport: review the latest turn" })
end
viewport.follow()
