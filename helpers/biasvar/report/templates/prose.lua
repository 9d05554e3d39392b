-- Reads {to, links, sources} as JSON, and converts each source alone, as Jupyter does with a cell.
local request = pandoc.json.decode(io.read("a"), false)
local answer = {title = "", summary = "", headings = pandoc.List(), markup = pandoc.List()}
local from = "gfm-autolink_bare_uris-emoji-yaml_metadata_block"
local html = request.to == "html"
local used = {top = 1}

local function link(item)
  if item.target:match("^%a[%w+.-]*:") then return item end
  local path, anchor = item.target:match("^([^#]*)(.*)$")
  if path == "" and html then return item end
  local name = path:gsub("%%20", " "):match("([^/]*)%.ipynb$")
  if not (name and request.links[name]) then return item.content end
  item.target = request.links[name] .. (html and anchor or "")
  return item
end

-- Only an attached picture is at hand without the network.
local function image(item)
  if item.src:match("^data:") then return item end
  return link(pandoc.Link(#item.caption > 0 and item.caption or item.src, item.src))
end

-- Pandoc leaves three full stops for Typst to turn into an ellipsis.
local function word(item)
  local before, after = item.text:match("^(.*)%.%.%.(.*)$")
  if html or not before then return nil end
  local stops = pandoc.RawInline("typst", "\\.\\.\\.")
  return pandoc.Inlines({pandoc.Str(before), stops, pandoc.Str(after)}):walk({Str = word})
end

local function heading(item)
  local text = pandoc.utils.stringify(item)
  if item.level == 1 and answer.title == "" then
    answer.title = text
    return {}
  end
  local id = item.identifier
  used[id] = (used[id] or 0) + 1
  item.identifier = html and (used[id] > 1 and id .. "-" .. used[id] or id) or ""
  item.level = math.max(item.level, 2)
  if item.level == 2 then answer.headings:insert({id = item.identifier, text = text}) end
  return item
end

local function write(blocks)
  local options = {html_math_method = "mathml", wrap_text = "none"}
  return pandoc.write(pandoc.Pandoc(blocks), request.to, options)
end

local messages = pandoc.log.silence(function()
  for _, source in ipairs(request.sources) do
    local blocks = pandoc.read(source, from).blocks
    blocks = blocks:walk({Link = link, Image = image, Header = heading}):walk({Str = word})
    local first = blocks:find_if(function(block) return block.t == "Para" end)
    if first and answer.summary == "" then
      answer.summary = write({first:walk({Link = function(item) return item.content end})})
    end
    answer.markup:insert(write(blocks))
  end
end)
for _, message in ipairs(pandoc.json.decode(pandoc.json.encode(messages), false)) do
  if message.type == "CouldNotConvertTeXMath" then
    answer.warning = "cannot typeset " .. message.contents .. ": "
      .. (message.message:match("unexpected[^\n]*") or message.message)
  end
end
io.write(pandoc.json.encode(answer))
