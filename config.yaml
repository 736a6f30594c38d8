# yaml-language-server: $schema=schemas/config.schema.json
# Every key is optional, and paths are relative to this file. Run `greenroom check` after an edit.
# Edits apply as soon as you save, but model, database, personas, extensions and discord.message_content need a restart.

model:
  name: openai-community/gpt2-medium   # a Hugging Face id, or a folder
  device: auto                  # auto | cuda | cuda:N | mps | cpu
  precision: auto               # auto | float32 | float16 | bfloat16 | int8
  # name: HuggingFaceTB/SmolLM2-1.7B-Instruct   # in place of the above: for real conversation, given 4 GB of memory
  # name: openai-community/gpt2                 # or this, for the smallest machines
  # cache_mb: 600               # memory for what channels have said; raise it if more than four talk at once

# database: sqlite:///data/greenroom.db
personas: personas              # a folder with one YAML file for each persona
# default_persona: brine
# extensions: [tavern]          # Python modules beside this file

discord:
  # Ids go in these lists: switch on Developer Mode in Discord, right-click and Copy ID. An empty list allows all.
  allow: {servers: [], channels: [], roles: [], users: []}
  block: {servers: [], channels: [], roles: [], users: []}
  direct_messages: true
  may_switch: everyone          # everyone | moderators | [role ids]
  may_reset: everyone
  # message_content: false      # to run without the Message Content Intent

chat:
  replies_per_minute: 20        # for each person; 0 for no limit
  # keep_days: 30               # erase messages after this long

filter:
  strictness: standard          # off | mild | standard | strict
  words: []                     # more that replies may not say
  # channels: {123456789012345678: strict}

# Added to the built-in presets, or replacing one of the same id. Keys mean what they do in transformers.
presets:
  # storyteller:
  #   description: Longer and looser, for tales.
  #   temperature: 0.9
  #   top_p: 0.92
  #   max_new_tokens: 120
