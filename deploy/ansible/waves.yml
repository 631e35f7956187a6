# Does each wave of an approved change. Set FABRICOPS_URL and FABRICOPS_API_TOKEN, and run:
#   fabricops wave watch 12 -- ansible-playbook -i INVENTORY waves.yml -e change=12
- name: Do the waves of a change
  hosts: localhost
  gather_facts: false
  vars:
    fabricops: fabricops
    # The tasks of one wave. Replace this file with your own.
    work: frr.yml
    # How long to keep asking while the gate or a person holds the next wave.
    patience: 10m
  tasks:
    - ansible.builtin.import_tasks: next.yml

    - name: Do each wave
      ansible.builtin.include_tasks: wave.yml
      loop: "{{ range(wave.waves) | list }}"
      loop_control: {loop_var: turn}
