# Sets sapwood_program, and sapwood_scratch to a private folder on the host.
- name: Make a private folder
  ansible.builtin.tempfile:
    state: directory
    prefix: sapwood.
    path: "{{ sapwood_tmp | default(omit) }}"
  register: sapwood_scratch

- name: Copy sapwood into it
  ansible.builtin.copy:
    src: "{{ sapwood_binary if sapwood_binary is abs else lookup('env', 'PWD') ~ '/' ~ sapwood_binary }}"
    dest: "{{ sapwood_scratch.path }}/sapwood"
    mode: "0700"
  when: sapwood_binary is defined

- name: Copy the configuration into it
  ansible.builtin.copy:
    src: "{{ sapwood_config if sapwood_config is abs else lookup('env', 'PWD') ~ '/' ~ sapwood_config }}"
    dest: "{{ sapwood_scratch.path }}/sapwood.yaml"
    mode: "0600"
  when: sapwood_config is defined

- name: Choose the program
  ansible.builtin.set_fact:
    sapwood_program: "{{ sapwood_scratch.path ~ '/sapwood' if sapwood_binary is defined else 'sapwood' }}"
