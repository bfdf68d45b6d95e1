-- Uses irlsp as a person would, with the set-up from the manual, and writes down what Neovim showed.
local setup, source, result = unpack(arg)
local seen = {}

local function wait_for(what, find)
  local found
  assert(vim.wait(120000, function() found = find() return found ~= nil end, 50), "waited in vain for " .. what)
  return found
end

vim.cmd("filetype on")
dofile(setup)
vim.cmd.edit(vim.fn.fnameescape(source))

-- Bytes and characters now differ before the allocation.
wait_for("a warning", function() return vim.diagnostic.get(0, { lnum = 11 })[1] end)
vim.api.nvim_buf_set_text(0, 11, 0, 11, 0, { "/* 面积🙂 */" })
local warning = wait_for("the warning to move", function()
  return vim.iter(vim.diagnostic.get(0, { lnum = 11 })):find(function(each) return each.col > 30 end)
end)
seen.encoding = vim.lsp.get_clients({ name = "irlsp" })[1].offset_encoding
seen.underlined = vim.api.nvim_buf_get_text(0, warning.lnum, warning.col, warning.end_lnum, warning.end_col, {})[1]

vim.api.nvim_win_set_cursor(0, { warning.lnum + 1, warning.col })
seen.hover = wait_for("a hover with nodes", function()
  local window = vim.b.lsp_floating_preview
  if window and vim.api.nvim_win_is_valid(window) then
    local text = table.concat(vim.api.nvim_buf_get_lines(vim.api.nvim_win_get_buf(window), 0, -1, true), "\n")
    vim.api.nvim_win_close(window, true)
    return text:find("never null") and text or nil
  end
  vim.lsp.buf.hover({ focus = false })
  vim.wait(500)
end)

seen.lenses = wait_for("lenses", function()
  local titles = vim.tbl_map(function(each) return each.lens.command.title end, vim.lsp.codelens.get({ bufnr = 0 }))
  return #titles > 0 and titles or nil
end)

-- There is no browser here: take the page that Neovim would hand to one.
local opened
vim.ui.open = function(uri)
  opened = uri
  return { wait = function() return { code = 0 } end }
end
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title == "Show graph" end })
seen.page = vim.fn.readblob(vim.uri_to_fname(wait_for("the graph", function() return opened end)))

vim.fn.writefile({ vim.json.encode(seen) }, result)
