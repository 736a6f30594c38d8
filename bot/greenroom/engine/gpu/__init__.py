"""The tensor runner: made for GPUs, and also what runs float32 on a CPU."""
