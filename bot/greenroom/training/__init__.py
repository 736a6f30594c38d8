"""`greenroom train`: fine-tuning a persona on its owner's own files."""
