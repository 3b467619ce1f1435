tasks:
  - name: build
    uses: docker
    with:
      tag: "shop:{{ commit.title | acme.slug(40) }}"
  - name: publish
    uses: registry
    if: commit.branch == "main" and tasks.build.ok
    with:
      image: "{{ tasks.build.image }}"
      token: "{{ secrets.registry }}"
notify: "Built {{ commit.files | length }} changed files as {{ tasks.build.image }}"
