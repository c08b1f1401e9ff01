# An example, never loaded unless you name it with -i. The addresses are for documentation only.
all:
  hosts:
    duos:
      ansible_host: 192.0.2.10
      ansible_user: debian
      bringup_board: duos
    phone:
      bringup_command: adb shell
  children:
    cameras:
      vars:
        ansible_user: root
        bringup_board: duo256m
      hosts:
        door:
          ansible_host: 192.0.2.21
        yard:
          ansible_host: 192.0.2.22
          ansible_port: 2222
