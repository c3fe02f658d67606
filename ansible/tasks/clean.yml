- name: Remove the private folder
  ansible.builtin.file:
    path: "{{ sapwood_scratch.path }}"
    state: absent
  when: sapwood_scratch.path is defined
