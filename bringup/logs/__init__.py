"""Known messages in kernel and system logs."""
