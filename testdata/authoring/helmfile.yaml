releases:
  - name: prod
    chart: ./store
    values: [envs/prod.yaml]
    set:
      - name: auth.user
        value: root
