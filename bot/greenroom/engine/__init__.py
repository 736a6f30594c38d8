"""Token ids in, token ids out. Imports nothing from the rest of Greenroom.

`request`, `vocabulary` and `model_files` do not import torch, so the bot's process can use them too.
"""
