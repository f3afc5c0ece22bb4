-- Shows the turns that wait for review, and sends decisions to Viewport, which holds all the rules.

local server = require("viewport.server")

---@class viewport.File
---@field key string
---@field file string Its path from the workspace root.
---@field unifiedDiff string
---@field undone? boolean

---@class viewport.Turn
---@field turnId integer
---@field turnNumber integer
---@field runId string
---@field runName string
---@field digest string
---@field caveats? string[]
---@field events viewport.File[]

local M = {}

---@type viewport.Turn[] Oldest first.
local pending = {}

---@param turns viewport.Turn[]
local function set_pending(turns)
  pending = turns
  vim.cmd.redrawstatus({ bang = true })
  vim.api.nvim_exec_autocmds("User", { pattern = "ViewportChanged", modeline = false })
end

---Gives `[DV: N]` while turns wait, and otherwise nothing.
---@return string
function M.statusline()
  return #pending > 0 and ("[DV: %d]"):format(#pending) or ""
end

function M.follow()
  server.follow("/stream?pending=1", function(name, turn)
    local others = vim.tbl_filter(function(other)
      return other.turnId ~= turn.turnId
    end, pending)
    if name == "turn-complete" then
      table.insert(others, turn)
    end
    set_pending(others)
  end, function()
    if #pending > 0 then
      set_pending({}) -- the next connection lists them again
    end
  end)
end

---Fills a buffer, and gives the file of each of its lines.
---@param buffer integer
---@param turn viewport.Turn
---@return table<integer, viewport.File>
local function draw(buffer, turn)
  local lines, files = {}, {}
  ---@param text string
  ---@param file? viewport.File
  local function add(text, file)
    for line in vim.gsplit((text:gsub("\n$", "")), "\n", { plain = true }) do
      table.insert(lines, line)
      files[#lines] = file
    end
  end
  add(("# %s, turn %d.  q accepts all, d declines a file, c steers, :q decides nothing"):format(turn.runName, turn.turnNumber))
  for _, caveat in ipairs(turn.caveats or {}) do
    add("# " .. caveat)
  end
  for _, file in ipairs(turn.events) do
    if file.undone then
      add("# Declined: " .. file.file)
    else
      add(file.unifiedDiff ~= "" and file.unifiedDiff or "# Changed, with no diff to show here: " .. file.file, file)
    end
  end
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, 0, -1, true, lines)
  vim.bo[buffer].modifiable = false
  return files
end

---Opens the latest turn that waits.
function M.open()
  local turn = pending[#pending]
  if not turn then
    return vim.notify("No turn waits for review.")
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden, vim.bo[buffer].modeline = "wipe", false
  local files, api = draw(buffer, turn), ("/api/turns/%d/"):format(turn.turnId)
  vim.cmd.sbuffer({ buffer, mods = { split = "botright" } })
  vim.bo[buffer].filetype = "diff"

  local function close()
    if vim.api.nvim_buf_is_valid(buffer) then
      vim.api.nvim_buf_delete(buffer, {})
    end
  end

  local function accept()
    server.post(api .. "approve", { digest = turn.digest }, close)
  end

  local function decline()
    local file = files[vim.fn.line(".")]
    if not file then
      return vim.notify("Put the cursor on a file's diff first.")
    end
    server.post(api .. "undo", { keys = { file.key } }, function(answer)
      file.undone = true
      vim.cmd.checktime()
      if answer.review == "undone" then
        close()
      elseif vim.api.nvim_buf_is_valid(buffer) then
        files = draw(buffer, turn)
      end
    end)
  end

  local function steer()
    vim.ui.input({ prompt = "Steer: " }, function(text)
      if text and text ~= "" then
        server.post("/steer", { sessionId = turn.runId, text = text }, function(receipt)
          vim.notify(("Steer %s. %s"):format(receipt.state, receipt.note or ""))
        end)
      end
    end)
  end

  vim.keymap.set("n", "q", accept, { buffer = buffer, nowait = true, desc = "Accept the turn" })
  vim.keymap.set("n", "d", decline, { buffer = buffer, nowait = true, desc = "Undo this file" })
  vim.keymap.set("n", "c", steer, { buffer = buffer, nowait = true, desc = "Steer the agent" })
end

return M
