releases:
  - name: shop
    chart: charts/web
    values: [deploy/common.yaml, deploy/prod.yaml]
