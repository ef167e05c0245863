# -- The size of the disk, in GiB.
size: 1
service:
  port: 5432
