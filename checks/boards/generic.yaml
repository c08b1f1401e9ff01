schema: 1
id: generic
name: generic Linux machine
verified: An x86-64 virtual machine, and qemu-user for the other CPUs; never on a board
