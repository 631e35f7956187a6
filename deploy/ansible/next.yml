- name: Ask for the next wave
  ansible.builtin.command: "{{ fabricops }} wave next {{ change | quote }} --wait {{ patience }} --json"
  register: asked
  # 0 is go, and 3 is the end. Anything else stops the playbook.
  failed_when: asked.rc not in [0, 3]
  changed_when: asked.rc == 0

- name: Note the answer
  ansible.builtin.set_fact:
    wave: "{{ asked.stdout | from_json }}"
