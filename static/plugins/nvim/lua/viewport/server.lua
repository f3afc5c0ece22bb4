-- Calls Viewport's API through `viewport call`, which finds the server and has its token.

local M = {}

local first_retry_ms, last_retry_ms = 500, 10000

---@return string
local function program()
  local root = vim.fn.fnamemodify(debug.getinfo(1, "S").source:sub(2), ":p:h:h:h")
  local found, lines = pcall(vim.fn.readfile, root .. "/program") -- written by `viewport install`
  return vim.g.viewport_program or found and lines[1] or "viewport"
end

---@param text string
---@return table
local function decode(text)
  return vim.json.decode(text, { luanil = { object = true } })
end

---Posts a request. A refusal is shown, and then `done` is not called.
---@param path string
---@param body table
---@param done fun(answer: table)
function M.post(path, body, done)
  ---@param result vim.SystemCompleted
  local function finished(result)
    if result.code == 0 then
      done(decode(result.stdout))
    else
      vim.notify(vim.trim(result.stderr), vim.log.levels.ERROR)
    end
  end
  vim.system({ program(), "call", "POST", path }, { stdin = vim.json.encode(body) }, vim.schedule_wrap(finished))
end

---Follows a stream of server-sent events until Neovim exits, connecting again whenever it ends.
---@param path string
---@param on_event fun(name: string, data: table)
---@param on_lost fun()
function M.follow(path, on_event, on_lost)
  local retry_ms, name, parts = first_retry_ms, "", {}
  local stream ---@type vim.SystemObj?

  ---@param line string
  local function on_line(line)
    if vim.startswith(line, "event: ") then
      name = line:sub(#"event: " + 1)
    elseif vim.startswith(line, "data: ") then
      on_event(name, decode(line:sub(#"data: " + 1)))
    end
  end

  ---@param chunk string?
  local function on_output(_, chunk)
    for i, piece in ipairs(vim.split(chunk or "", "\n", { plain = true })) do
      if i > 1 then
        local line = table.concat(parts)
        retry_ms, parts = first_retry_ms, {}
        on_line(line)
      end
      table.insert(parts, piece)
    end
  end

  local function connect()
    local function ended()
      on_lost()
      vim.defer_fn(connect, retry_ms)
      retry_ms, parts = math.min(2 * retry_ms, last_retry_ms), {}
    end
    local command = { program(), "call", "GET", path }
    if vim.fn.executable(command[1]) == 0 then
      return ended()
    end
    stream = vim.system(command, { stdout = vim.schedule_wrap(on_output) }, vim.schedule_wrap(ended))
  end

  vim.api.nvim_create_autocmd("VimLeavePre", {
    callback = function()
      if stream then
        stream:kill("sigterm")
      end
    end,
  })
  connect()
end

return M
