- when: wave.state == "taken"
  block:
    - name: Do the work
      ansible.builtin.include_tasks: "{{ work }}"

    - name: Give the wave back
      ansible.builtin.command:
        cmd: "{{ fabricops }} wave done {{ change | quote }} --evidence -"
        stdin: "{{ evidence }}"
  rescue:
    - name: Abort the run, which tells its owners
      ansible.builtin.command: "{{ fabricops }} wave abort {{ change | quote }} --reason 'The playbook failed.'"

    - name: Stop
      ansible.builtin.fail:
        msg: Wave {{ wave.wave }} failed. Restore it, and then run `fabricops wave done {{ change }}`.

- ansible.builtin.import_tasks: next.yml
  when: wave.state == "taken"
