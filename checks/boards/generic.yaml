schema: 1
id: generic
name: generic Linux machine
verified: A virtual machine and qemu-user; no hardware
