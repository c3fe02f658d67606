- name: Fetch the result
  ansible.builtin.fetch:
    src: "{{ sapwood_scratch.path }}/result.json"
    dest: "{{ hostvars.localhost.sapwood_folder }}/{{ inventory_hostname | replace('/', '_') }}.json"
    flat: true
  register: sapwood_fetched
