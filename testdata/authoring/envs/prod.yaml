replicas: 3 # for the sale
auth:
  password: s3cr3t-pw
db:
  size: 10
