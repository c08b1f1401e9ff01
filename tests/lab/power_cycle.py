"""The emulated board's relay: resets it through QEMU's monitor on the given loopback port."""

import socket
import sys

with socket.create_connection(("127.0.0.1", int(sys.argv[1])), timeout=20) as monitor:
    monitor.sendall(b'{"execute": "qmp_capabilities"}{"execute": "system_reset"}')
    next(line for line in monitor.makefile() if "RESET" in line)
